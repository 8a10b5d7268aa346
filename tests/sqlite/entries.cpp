// Entries in memcached: what they hold, and how they are filled.

#include "scene.hpp"
#include "support/interrupted.hpp"

#include <future>
#include <thread>

namespace entries {

using namespace scene;
using namespace std::chrono_literals;

/// Every entry is in one memcached, and nowhere else.
struct one_server : pantry {
  explicit one_server(engine mode, larder::options base = {})
      : pantry{{mode, store::memcached_alone}, std::move(base)} {}

  [[nodiscard]] const memcached_server& server() const { return *servers().front(); }
};

auto modes() {
  return Catch::Generators::values({engine::sqlite_wal, engine::sqlite_journal});
}

TEST_CASE("an entry is checked against its request and its checksum") {
  one_server p{GENERATE(modes())};
  p.play({cached, top, "'top'"});
  p.play({cached, low, "'low'"});
  const std::vector<std::string> keys = p.keys(":Object:");
  REQUIRE(keys.size() == 2);
  std::string first = p.server().get(keys[0]).value();
  std::string second = p.server().get(keys[1]).value();

  SECTION("each under the other's key") {
    std::swap(first, second);
  }
  SECTION("one letter of each changed") {
    first.back() = second.back() = 'x';
  }
  p.server().set(keys[0], first);
  p.server().set(keys[1], second);
  p.selects();
  p.play({gives, top, "'top'"});
  p.play({gives, low, "'low'"});
  CHECK(p.selects() == 2);
  CHECK(p.db.stats().cache_errors >= 2);
  p.play({kept, top, "'top'"});
}

TEST_CASE("no parameter shows in a key, and a hit on a join is one round trip") {
  one_server p{GENERATE(modes())};
  const auto count = p.self.query<int>("SELECT count(*) FROM shelves, jars WHERE label <> ?",
                                       "secret\r\n" + std::string(300, 's'));
  CHECK(count.one() == 2);
  const larder::statistics before = p.db.stats();
  CHECK(count.one() == 2);
  CHECK((p.db.stats() - before).round_trips == 1);
  CHECK(p.selects() == 1);
  CHECK(p.keys("secret").empty());
  CHECK(p.keys(":Objects:").size() == 1);
}

TEST_CASE("a remembered object is kept only if all that it read could be, and no longer") {
  pantry p{GENERATE(from_range(on_sqlite()))};
  INFO(p.is);
  const auto label = p.db.query<std::string>(top);
  int runs_of_body = 0;
  std::function<std::string()> body;
  const auto remembered = [&] {
    return p.db.remember("label", [&] {
      ++runs_of_body;
      return body();
    });
  };

  SECTION("it inherits dependencies") {
    body = [&] { return label.one(); };
    CHECK(remembered() + remembered() == "toptop");
    p.db.execute(relabel);
    CHECK(remembered() == "high");
  }
  SECTION("it inherits the earliest expiry") {
    body = [&] { return label.ttl(1h).one() + label.ttl(5ms).one(); };
    remembered();
    std::this_thread::sleep_for(10ms);
    CHECK(remembered() == "toptop");
  }
  SECTION("an inner read cannot be cached") {
    body = [&] { return label.one() + p.db.query<std::string>("SELECT typeof(random())").one(); };
    CHECK(remembered() + remembered() == "topintegertopinteger");
  }
  SECTION("it writes") {
    body = [&] { return std::to_string(p.db.execute("DELETE FROM jars")); };
    CHECK(remembered() == "1");
    CHECK(remembered() == "0");
  }
  SECTION("it sees two generations of one counter") {
    body = [&] {
      const std::string first = label.one();
      if (first == "top") std::async(std::launch::async, [&] { p.db.execute(relabel); }).get();
      return first + label.one();
    };
    CHECK(remembered() == "tophigh");
    CHECK(remembered() == "highhigh");
  }
  CHECK(runs_of_body == 2);
}

TEST_CASE("a large entry is chunks under a random id, and a missing chunk is a miss") {
  one_server p{GENERATE(modes())};
  p.self.execute("UPDATE shelves SET label = randomblob(2500000) WHERE id = 1");
  const auto read = p.self.query<std::string>(top);
  const std::string stored = read.one();
  CHECK((read.one() == stored));
  CHECK(p.selects() == 1);
  const std::vector<std::string> chunks = p.keys(":chunk:");
  REQUIRE(chunks.size() == 3);

  p.server().remove(chunks[1]);
  CHECK((read.one() == stored));
  CHECK((read.one() == stored));
  CHECK(p.selects() == 1);
  CHECK(p.keys(":chunk:").size() == 5);
}

TEST_CASE("a slow fill holds a lease that expires, and others wait for it wisely") {
  one_server p{GENERATE(modes()), {.fill_timeout = 10min}};
  const char* const last = "SELECT max(label) FROM shelves";
  std::future<std::string> waiter;

  SECTION("a waiter gives up in the end") {
    interrupted::meanwhile = [&] {
      const std::vector<std::string> leases = p.keys(":lease:");
      REQUIRE(leases.size() == 1);
      CHECK_THAT(p.server().ask("mg " + leases[0] + " t"), Catch::Matches("HD t[0-9]+\r\n"));
      CHECK(p.open({.fill_timeout = 10ms}).query<std::string>(last).one() == "top");
    };
    CHECK(p.self.query<interrupted>(last).one().text == "top");
    CHECK(p.selects() == 2);
  }
  SECTION("a waiter holds no connection, and does not take a result that a commit has ended") {
    const larder::database other = p.open({.pool_size = 1, .fill_timeout = 10min});
    interrupted::meanwhile = [&] {
      other.execute("UPDATE shelves SET label = 'zenith' WHERE id = 1");
      const std::uint64_t trips = other.stats().round_trips;
      waiter = std::async(std::launch::async, [&] { return other.query<std::string>(last).one(); });
      CHECK(eventually([&] { return other.stats().round_trips > trips + 5; }));
      CHECK(other.execute("DELETE FROM jars") == 1);
      CHECK(waiter.wait_for(0s) == std::future_status::timeout);
    };
    CHECK(p.self.query<interrupted>(last).one().text == "top");
    CHECK(waiter.get() == "zenith");
  }
}

TEST_CASE("a server that is silent is left out, and what it held is never served again") {
  pantry p{{GENERATE(modes()), store::in_process}};
  const memcached_server healthy;
  const memcached_server silent;
  const larder::database db{p.data().url(),
                            {.memcached = {healthy.address(), silent.address()}, .local_bytes = 0}};
  const auto is_up = [&](const memcached_server& server) {
    return std::ranges::any_of(db.status().servers, [&](const larder::server_status& each) {
      return each.address == server.address() && each.up;
    });
  };
  REQUIRE(eventually([&] { return is_up(healthy) && is_up(silent); }));
  check_cached(db, top, "'top'");

  silent.freeze();
  db.execute(relabel);
  check_cached(db, top, "'high'");
  CHECK_FALSE(is_up(silent));
  silent.thaw();
  REQUIRE(eventually([&] { return is_up(silent); }));
  check_cached(db, top, "'high'");
}

}  // namespace entries
