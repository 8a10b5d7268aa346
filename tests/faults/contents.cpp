// Servers that lose, garble or refuse what they are given.

#include "faults/site.hpp"

#include <fmt/core.h>
#include <catch2/catch.hpp>

#include <random>
#include <set>

namespace faults::contents {

/// Stores items of one size on a server that may not evict, until it refuses them.
void fill_up(const memcached_server& server, std::size_t key_size, std::size_t value_size) {
  static int number = 0;
  const auto next = [&](const char* ending) {
    return fmt::format("set {:0{}} 0 0 {}{}\r\n{:{}}", ++number, key_size, value_size, ending, "",
                       value_size);
  };
  do {
    std::string many;
    for (int i = 0; i < 1000; ++i) many += next(" noreply") + "\r\n";
    server.ask(many + "mn", "MN\r\n");
  } while (server.ask(next("")).starts_with("STORED"));
}

TEST_CASE("the loss or corruption of any one key gives no old answer") {
  const memcached_server server;
  site s{GENERATE(engine::sqlite_wal, engine::sqlite_journal)};
  const auto reader = s.open_on({server.address()}, GENERATE(tier::off, tier::on));
  const auto writer = s.open_on({server.address()});
  const std::vector<std::optional<std::string>> replacements{
      std::nullopt, "", "0", "-1", "99999999999999999999999", std::string(300, '\xff')};
  int count = 10;
  for (const char* part : {":token", ":ledger", "posts:Object", "posts:Objects", ":row:"}) {
    for (const auto& bytes : replacements) {
      INFO(part << " becomes " << bytes.value_or("absent").substr(0, 20));
      REQUIRE(s.comes_to_hit(reader, count));
      const auto harm = [&] {
        for (const std::string& key : server.keys(part)) {
          const bool is_meant = key.ends_with(part) || part == std::string_view{":row:"};
          if (is_meant) bytes ? server.set(key, *bytes) : server.remove(key);
        }
      };
      harm();
      set_likes(writer, ++count);
      if (count % 2 == 0) harm();
      check_reads(reader, count);
    }
  }
}

TEST_CASE("a counter that is lost never returns to a generation that it had") {
  const memcached_server server;
  site s;
  const auto db = s.open_on({server.address()});
  REQUIRE(s.comes_to_hit(db, 10));
  const std::string counter = key_ending(server, "posts:Objects");
  std::set<std::optional<std::string>> generations;
  for (int count = 11; count <= 20; ++count) {
    CHECK(generations.insert(server.get(counter)).second);
    set_likes(db, count);
    if (count % 3 == 0) server.remove(counter);
    check_reads(db, count);
  }
}

TEST_CASE("an entry that is corrupt, or another request's, is a miss and is replaced") {
  const memcached_server server;
  site s;
  const auto db = s.open_on({server.address()});
  REQUIRE(likes(db) == 10);
  REQUIRE(s.comes_to_hit(db, 10));
  const std::string key = server.keys("posts:Object:").at(0);
  const std::string sound = server.get(key).value_or("");
  std::vector<std::string> spoiled{"", sound + "x", sound.substr(0, sound.size() / 2),
                                   server.get(server.keys("posts:Objects:").at(0)).value_or("")};
  for (std::size_t at = 0; at < sound.size(); at += 7) spoiled.emplace_back(sound).at(at) ^= 1;

  for (const std::string& bytes : spoiled) {
    server.set(key, bytes);
    const auto before = db.stats();
    CHECK(likes(db) == 10);
    CHECK(likes(db) == 10);
    CHECK(s.selects() == 1);
    CHECK((db.stats() - before).cache_errors > 0);
  }
}

TEST_CASE("a value over the item limit is cached in chunks, and a lost chunk is a miss") {
  const memcached_server server;
  site s;
  const auto db = s.open_on({server.address()});
  std::string picture(2'000'000, '\0');
  std::ranges::generate(
      picture, [random = std::mt19937{1}]() mutable { return static_cast<char>(random()); });
  db.execute("UPDATE posts SET picture = ? WHERE id = 1", picture);
  const auto selects_to_read = [&] {
    s.selects();
    const bool same =
        db.query<std::string>("SELECT picture FROM posts WHERE id = 1").one() == picture;
    CHECK(same);
    return s.selects();
  };
  CHECK(selects_to_read() == 1);
  CHECK(selects_to_read() == 0);
  server.remove(server.keys(":chunk:").at(1));
  CHECK(selects_to_read() == 1);
  CHECK(selects_to_read() == 0);
  CHECK(db.stats().cache_errors == 0);
  CHECK(s.comes_to_hit(db, 10));
}

TEST_CASE("a server without cas ids still caches, and invalidates precisely") {
  const memcached_server server{{"-C"}};
  site s{GENERATE(engine::sqlite_wal, engine::sqlite_journal)};
  const auto reader = s.open_on({server.address()}, GENERATE(tier::off, tier::on));
  const auto writer = s.open_on({server.address()});
  REQUIRE(s.comes_to_hit(reader, 10));
  REQUIRE(likes(reader, 2) == 20);
  for (int count = 11; count <= 13; ++count) {
    set_likes(writer, count);
    check_reads(reader, count);
    s.selects();
    check_reads(reader, count);
    CHECK(likes(reader, 2) == 20);
    CHECK(s.selects() == 0);
  }
  s.data().outside("UPDATE posts SET likes = 14 WHERE id = 1");
  CHECK(s.comes_to_hit(reader, 14));
  CHECK(reader.stats().cache_errors + writer.stats().cache_errors == 0);
}

TEST_CASE("a full server that refuses the ledger leaves the in-process tier working") {
  const memcached_server server{{"-M", "-m", "2"}};
  site s;
  const auto reader = s.open_on({server.address()}, tier::on);
  const auto writer = s.open_on({server.address()});
  REQUIRE(s.comes_to_hit(reader, 10));
  for (const std::size_t size : {1U, 40U, 70U, 110U, 160U}) fill_up(server, 10, size);

  const auto before = reader.stats();
  for (int count = 11; count <= 13; ++count) {
    set_likes(writer, count);
    check_reads(writer, count);
    CHECK(s.comes_to_hit(reader, count));
  }
  CHECK((reader.stats() - before).cache_errors > 0);

  server.flush();
  CHECK(s.comes_to_hit(writer, 13));
}

TEST_CASE("an increment that a full server drops in silence does not leave an old entry") {
  const memcached_server server{{"-M", "-m", "2"}, memcached_server::transport::unix_socket};
  site s;
  const auto db = s.open_on({server.address()});
  // The ledger grows, until it is no longer kept among items of the counter's size.
  for (int count = 1; count <= 10; ++count) set_likes(db, count);
  REQUIRE(s.comes_to_hit(db, 10));
  const std::string counter = key_ending(server, "posts:Objects");
  fill_up(server, counter.size(), server.get(counter).value_or("").size());

  // While it is being sent to a client, a number cannot be changed in place.
  const auto slow_client = support::socket::connect_to(server.address());
  std::string request = "get";
  for (int i = 0; i < 30'000; ++i) request += ' ' + counter;
  REQUIRE(slow_client.send(request + "\r\n"));
  REQUIRE(slow_client.receive().starts_with("VALUE"));
  REQUIRE(server.ask("incr " + counter + " 1").starts_with("SERVER_ERROR"));

  const auto before = db.stats();
  set_likes(db, 11);
  check_reads(db, 11);
  CHECK((db.stats() - before).epochs == 0);
}

TEST_CASE("a healthy server's counters are incremented, in two round trips for a write") {
  const memcached_server server;
  site s;
  const auto db = s.open_on({server.address()});
  REQUIRE(s.comes_to_hit(db, 10));
  const std::string counter = key_ending(server, "posts:Objects");
  const auto generation = [&] { return std::stoull(server.get(counter).value_or("0")); };
  const auto first = generation();
  const auto before = db.stats();
  set_likes(db, 11);
  CHECK((db.stats() - before).round_trips == 2);
  CHECK(generation() == first + 1);
}

TEST_CASE("a writer leaves a missing counter alone, and increments one that it has never read") {
  const memcached_server server;
  site s;
  const auto reader = s.open_on({server.address()});
  const auto writer = s.open_on({server.address()});
  const auto trips_to_write = [&](int count) {
    const auto before = writer.stats();
    set_likes(writer, count);
    return (writer.stats() - before).round_trips;
  };
  CHECK(trips_to_write(11) == 2);
  CHECK(server.keys("posts:Objects").empty());

  REQUIRE(s.comes_to_hit(reader, 11));
  const std::string counter = key_ending(server, "posts:Objects");
  const auto first = std::stoull(server.get(counter).value_or("0"));
  CHECK(trips_to_write(12) == 3);
  check_reads(reader, 12);
  CHECK(trips_to_write(13) == 2);
  check_reads(reader, 13);
  CHECK(server.get(counter) == std::to_string(first + 2));
}

}  // namespace faults::contents
