// Servers that die, freeze, talk nonsense, and come back.

#include "faults/site.hpp"

#include <catch2/catch.hpp>

#include <array>
#include <functional>

namespace faults::outages {

struct node {
  memcached_server server;
  proxy way{server.address()};
};

struct outage {
  const char* name;
  std::function<void(node&)> begin;
  std::function<void(node&)> end = [](node& at) { at.way.set(proxy::mode::pass); };
};

outage answering(const char* name, const char* reply) {
  return {name, [reply](node& at) { at.way.impersonate(reply); }};
}

const std::vector<outage> every_outage{
    {"dead", [](node& at) { at.server.stop(); }, [](node& at) { at.server.start(); }},
    {"frozen", [](node& at) { at.server.freeze(); }, [](node& at) { at.server.thaw(); }},
    {"unreachable", [](node& at) { at.way.set(proxy::mode::hang_up); }},
    {"silent", [](node& at) { at.way.set(proxy::mode::hold_requests); }},
    {"late", [](node& at) { at.way.set(proxy::mode::hold_replies); }},
    answering("a web server", "HTTP/1.1 400 Bad Request\r\n\r\n"),
    answering("binary garbage", "\x81\xff\x01\x7f\r\n"),
    answering("errors", "SERVER_ERROR out of memory\r\n"),
    answering("nothing but misses", "END\r\n"),
    answering("another key", "VALUE other 0 1 1\r\nx\r\nEND\r\n"),
    answering("a value cut short", "VALUE other 0 1000 1\r\nx"),
};

TEST_CASE("reads and writes go on through an outage, and hits come back by themselves") {
  const outage& chosen = GENERATE(from_range(every_outage));
  const auto [kind, local] = GENERATE(std::pair{engine::sqlite_wal, tier::off},
                                      std::pair{engine::sqlite_journal, tier::on});
  INFO(chosen.name << (local == tier::on ? ", with" : ", without") << " an in-process tier");
  node at;
  site s{kind};
  const auto reader = s.open_on({at.way.address()}, local, impatient);
  const auto writer = s.open_on({at.way.address()}, local, impatient);
  REQUIRE(s.comes_to_hit(reader, 10));

  chosen.begin(at);
  set_likes(writer, 11);
  check_reads(reader, 11);
  CHECK(reader.stats().cache_errors > 0);
  CHECK(writer.stats().cache_errors > 0);

  // Once it has failed, no call waits for it again.
  const auto before = reader.stats();
  for (int count = 12; count <= 15; ++count) {
    set_likes(count % 2 == 0 ? reader : writer, count);
    check_reads(reader, count);
  }
  CHECK((reader.stats() - before).round_trips == 0);
  if (local == tier::on) CHECK(s.comes_to_hit(reader, 15));

  chosen.end(at);
  const auto shares_again = [&, count = 15]() mutable {
    set_likes(writer, ++count);
    check_reads(writer, count);
    s.selects();
    check_reads(reader, count);
    return s.selects() == 0;
  };
  CHECK(support::eventually(shares_again, 60));
}

TEST_CASE("a server that is down when the database opens is used once it is up") {
  memcached_server server;
  server.stop();
  site s;
  const auto db = s.open_on({server.address()});
  const larder::answer answer = db.run("SELECT likes FROM posts");
  CHECK(answer.rows.size() == 2);
  CHECK(answer.reason == "memcached does not answer");
  server.start();
  CHECK(s.comes_to_hit(db, 10));
}

TEST_CASE("an outage is logged with the server's address") {
  memcached_server server;
  const site s;
  std::vector<std::string> warnings;
  const auto note = [&](larder::log_level level, std::string_view message) {
    if (level == larder::log_level::warning) warnings.emplace_back(message);
  };
  const auto db = s.open({.memcached = {server.address()}, .log = note});
  server.stop();
  check_reads(db, 10);
  REQUIRE(warnings.size() == 1);
  CHECK_THAT(warnings.front(), Catch::Contains(server.address() + " is left out"));
}

TEST_CASE("a restart or a flush between calls loses only the entries") {
  memcached_server server;
  site s{GENERATE(engine::sqlite_wal, engine::sqlite_journal)};
  const auto reader = s.open_on({server.address()}, GENERATE(tier::off, tier::on));
  const auto writer = s.open_on({server.address()});
  int count = 10;
  for (const bool restart : {true, false}) {
    for (const bool write_first : {true, false}) {
      REQUIRE(s.comes_to_hit(reader, count));
      if (write_first) set_likes(writer, ++count);
      restart ? server.restart() : server.flush();
      if (!write_first) set_likes(writer, ++count);
      check_reads(reader, count);
    }
  }
  CHECK(s.comes_to_hit(reader, count));
}

TEST_CASE("with one bad server of three, the other two serve hits") {
  std::array<node, 3> nodes;
  const std::vector addresses{nodes[0].way.address(), nodes[1].way.address(),
                              nodes[2].way.address()};
  site s;
  const auto shared_only = s.open_on(addresses);
  const auto with_tier = s.open_on(addresses, tier::on);
  int count = 10;
  // Each takes a turn, so the one with the ledger and those with the counters all do.
  for (node& bad : nodes) {
    REQUIRE(s.comes_to_hit(shared_only, count));
    REQUIRE(s.comes_to_hit(with_tier, count));
    bad.way.set(proxy::mode::hang_up);
    for (const auto& db : {shared_only, with_tier}) (void)db.status();  // Both notice.

    s.selects();
    check_reads(with_tier, count);
    CHECK(s.selects() == 0);
    CHECK(s.comes_to_hit(shared_only, count));

    CHECK(likes(shared_only, 2) == 20);
    set_likes(with_tier, ++count);
    check_reads(shared_only, count);
    s.selects();
    CHECK(likes(shared_only, 2) == 20);
    CHECK(s.selects() == 0);

    // It returns with all that it held before the write.
    bad.way.set(proxy::mode::pass);
    for (const auto& db : {shared_only, with_tier}) {
      for (const auto& server : db.status().servers) REQUIRE(server.up);
      check_reads(db, count);
    }
  }
}

TEST_CASE("a call does not wait twice for one server") {
  node at;
  const site s;
  const auto db = s.open_on({at.way.address()});
  const auto report = [&] {
    return db.remember("report", [&] {
      const int first = likes(db);
      at.way.set(proxy::mode::hang_up);
      return first + likes(db, 2) + total(db);
    });
  };
  const auto before = db.stats();
  CHECK(report() == 60);
  CHECK((db.stats() - before).cache_errors == 1);
}

TEST_CASE("invalidate_namespace throws while a server is missing, and holds once it returns") {
  std::array<node, 2> nodes;
  const site s;
  const auto reader = s.open_on({nodes[0].server.address(), nodes[1].server.address()}, tier::on);
  const auto writer = s.open_on({nodes[0].way.address(), nodes[1].way.address()});
  int outside_the_database = 1;
  const auto read = [&] {
    return reader.remember("feed", larder::policy{}.in_namespace("feeds"),
                           [&] { return outside_the_database; });
  };
  REQUIRE(read() == 1);
  outside_the_database = 2;
  REQUIRE(read() == 1);

  proxy& cut = nodes.at(GENERATE(0U, 1U)).way;
  cut.set(proxy::mode::hang_up);
  CHECK_THROWS_AS(writer.invalidate_namespace("feeds"), larder::cache_error);
  cut.set(proxy::mode::pass);
  (void)writer.status();
  writer.invalidate_namespace("feeds");
  CHECK(read() == 2);
}

}  // namespace faults::outages
