// Processes that are killed at the worst moments.

#include "faults/site.hpp"

#include <catch2/catch.hpp>

#include <csignal>
#include <future>

namespace faults::deaths {

constexpr int killed = 128 + SIGKILL;

TEST_CASE(
    "a writer killed after its commit, before its bumps or the ledger, leaves no old answer") {
  const memcached_server server;
  proxy way{server.address()};
  site s{GENERATE(engine::sqlite_wal, engine::sqlite_journal)};
  const auto reader = s.open_on({server.address()}, GENERATE(tier::off, tier::on));
  const char* last_words = GENERATE("incr ", ":ledger 0");
  const bool another_writes_next = GENERATE(false, true);
  INFO(s.is << ", killed at " << last_words);
  REQUIRE(s.comes_to_hit(reader, 10));

  way.set_on(last_words, proxy::mode::hold_requests);
  support::process writer{[&] {
    set_likes(s.open_on({way.address()}), 11);
    return 0;
  }};
  REQUIRE(support::eventually([&] { return way.current() != proxy::mode::pass; }, 60));
  writer.signal(SIGKILL);
  REQUIRE(writer.wait() == killed);

  // It must not carry the ledger past the commit that nobody accounted for.
  if (another_writes_next) reader.execute("UPDATE posts SET picture = x'00' WHERE id = 2");
  CHECK(s.comes_to_hit(reader, 11));
}

TEST_CASE("a commit is seen while its writer is still waiting to bump") {
  const memcached_server server;
  proxy way{server.address()};
  site s;
  const auto reader = s.open_on({server.address()}, GENERATE(tier::off, tier::on));
  const auto writer = s.open_on({way.address()});
  REQUIRE(s.comes_to_hit(reader, 10));

  way.set_on("incr ", proxy::mode::hold_requests);
  auto writing = std::async(std::launch::async, [&] { set_likes(writer, 11); });
  CHECK(support::eventually([&] { return way.current() != proxy::mode::pass; }, 60));
  CHECK(s.comes_to_hit(reader, 11));
  way.set(proxy::mode::pass);
  writing.get();
  CHECK(s.comes_to_hit(writer, 11));
}

TEST_CASE("a writer killed before its commit changes nothing") {
  const memcached_server server;
  site s{GENERATE(engine::sqlite_wal, engine::sqlite_journal)};
  const auto reader = s.open_on({server.address()}, GENERATE(tier::off, tier::on));
  REQUIRE(s.comes_to_hit(reader, 10));

  support::process writer{[&] {
    const auto db = s.open_on({server.address()});
    db.transact([&] {
      set_likes(db, 11);
      // More than the page cache holds, so that the file is written before the commit.
      db.execute("UPDATE posts SET picture = zeroblob(4000000)");
      std::raise(SIGKILL);
    });
    return 0;
  }};
  REQUIRE(writer.wait() == killed);
  CHECK(s.comes_to_hit(reader, 10));
  set_likes(s.open_on({server.address()}), 12);
  CHECK(s.comes_to_hit(reader, 12));
}

TEST_CASE("when a filler dies holding the lease, the readers that wait for it still finish") {
  const memcached_server server;
  site s;
  const auto db = s.open_on({server.address()});
  REQUIRE(s.comes_to_hit(db, 10));
  support::process filler{[&] {
    const auto own = s.open({.memcached = {server.address()}, .fill_timeout = patient});
    return own.remember("page", [] { return std::raise(SIGKILL); });
  }};
  REQUIRE(filler.wait() == killed);
  REQUIRE(server.keys(":lease:").size() == 1);

  const auto page = [&] { return db.remember("page", [&] { return likes(db); }); };
  std::vector<std::future<int>> readers(8);
  for (auto& each : readers) each = std::async(std::launch::async, page);
  for (auto& each : readers) CHECK(each.get() == 10);
  CHECK(db.remember("page", [] { return -1; }) == 10);
}

}  // namespace faults::deaths
