// Processes that do not all see the same servers, and messages that arrive late.

#include "faults/site.hpp"

#include <catch2/catch.hpp>

namespace faults::network {

using mode = proxy::mode;

TEST_CASE("a write by a process that is cut off is seen by those that are not, and the reverse") {
  const memcached_server near;
  const memcached_server far;
  proxy way{far.address()};
  site s{GENERATE(engine::sqlite_wal, engine::sqlite_journal)};
  const tier local = GENERATE(tier::off, tier::on);
  std::vector<std::string> direct{far.address()};
  std::vector<std::string> indirect{way.address()};
  if (GENERATE(false, true)) {
    for (auto* addresses : {&direct, &indirect}) addresses->push_back(near.address());
  }
  const auto whole = s.open_on(direct, local);
  const auto cut_off = s.open_on(indirect, local);
  REQUIRE(s.comes_to_hit(whole, 10));
  REQUIRE(s.comes_to_hit(cut_off, 10));

  way.set(mode::hang_up);
  set_likes(cut_off, 11);
  check_reads(whole, 11);
  check_reads(cut_off, 11);
  REQUIRE(s.comes_to_hit(whole, 11));
  set_likes(whole, 12);
  check_reads(cut_off, 12);
  REQUIRE(s.comes_to_hit(whole, 12));
  set_likes(cut_off, 13);

  way.set(mode::pass);
  CHECK(s.comes_to_hit(cut_off, 13));
  CHECK(s.comes_to_hit(whole, 13));
}

TEST_CASE("two hosts with one address for two servers see each other's writes") {
  const memcached_server of_first_host;
  const memcached_server of_second_host;
  proxy localhost{of_first_host.address()};
  site s{GENERATE(engine::sqlite_wal, engine::sqlite_journal)};
  const auto first = s.open_on({localhost.address()});
  REQUIRE(s.comes_to_hit(first, 10));

  localhost.point_at(of_second_host.address());
  {
    const auto second = s.open_on({localhost.address()});
    set_likes(second, 11);
    REQUIRE(s.comes_to_hit(second, 11));
  }
  localhost.point_at(of_first_host.address());
  CHECK(s.comes_to_hit(first, 11));
  CHECK(key_ending(of_first_host, ":ledger") != key_ending(of_second_host, ":ledger"));

  // The address moves under a running process, to a server with older entries.
  set_likes(first, 12);
  localhost.point_at(of_second_host.address());
  CHECK(s.comes_to_hit(first, 12));
}

TEST_CASE("two addresses of one server are one cache") {
  const memcached_server server;
  const proxy alias{server.address()};
  site s;
  REQUIRE(s.comes_to_hit(s.open_on({server.address()}), 10));
  for (const auto& db :
       {s.open_on({alias.address()}), s.open_on({alias.address(), server.address()})}) {
    check_reads(db, 10);
    CHECK(s.selects() == 0);
  }
}

struct slow_way {
  memcached_server server;
  proxy way{server.address()};
  site s;
  larder::database direct = s.open_on({server.address()});
  larder::database slow = s.open_on({way.address()}, tier::off, impatient);

  /// Runs `call` until the network has turned bad in the middle of it.
  template <class Call>
  void go_bad_at(const std::string& request, mode fault, Call call) {
    way.set_on(request, fault);
    REQUIRE(support::eventually([&] { return call(), way.current() == fault; }, 60));
  }
};

TEST_CASE_METHOD(slow_way, "a late reply is not taken for the answer to the next request") {
  REQUIRE(likes(direct, 2) == 20);
  REQUIRE(s.comes_to_hit(slow, 10));
  go_bad_at("posts:Object:", mode::hold_replies, [&] { CHECK(likes(slow, 1) == 10); });
  way.set(mode::pass);
  const auto hits_the_other_post = [&] {
    s.selects();
    REQUIRE(likes(slow, 2) == 20);
    return s.selects() == 0;
  };
  CHECK(support::eventually(hits_the_other_post, 60));
}

TEST_CASE_METHOD(slow_way, "silence about a counter is an error, and does not reset it") {
  REQUIRE(s.comes_to_hit(slow, 10));
  const std::string counter = key_ending(server, "posts:Objects");
  const auto generation = server.get(counter);
  const auto before = slow.stats();
  go_bad_at(counter, mode::hold_requests, [&] {
    s.selects();
    CHECK(total(slow) == 30);
  });
  CHECK(s.selects() == 1);
  CHECK((slow.stats() - before).cache_errors > 0);

  way.set(mode::pass);
  CHECK(s.comes_to_hit(slow, 10));
  CHECK(server.get(counter) == generation);
}

TEST_CASE_METHOD(slow_way, "a writer's commands that arrive after later writes do no harm") {
  REQUIRE(s.comes_to_hit(direct, 10));
  int count = 10;
  go_bad_at(GENERATE("incr ", ":ledger 0"), mode::hold_requests, [&] { set_likes(slow, ++count); });
  REQUIRE(s.comes_to_hit(direct, count));
  set_likes(direct, ++count);
  REQUIRE(s.comes_to_hit(direct, count));

  way.set(mode::pass);
  CHECK(s.comes_to_hit(slow, count));
  CHECK(s.comes_to_hit(direct, count));
}

TEST_CASE_METHOD(slow_way, "an entry that arrives after a write is out of date on arrival") {
  const auto remembered = [](const larder::database& db) {
    return db.remember("page", [&] { return likes(db); });
  };
  REQUIRE(s.comes_to_hit(direct, 10));
  const auto filler = s.open_on({way.address()});
  way.set_on("set ", mode::hold_requests);
  CHECK(remembered(filler) == 10);
  set_likes(direct, 11);
  REQUIRE(support::eventually([&] { return way.current() == mode::hold_requests; }));
  REQUIRE(server.keys(":fragment:").empty());
  way.set(mode::pass);
  REQUIRE(support::eventually([&] { return !server.keys(":fragment:").empty(); }));
  CHECK(remembered(direct) == 11);
}

TEST_CASE_METHOD(slow_way, "a lease that was taken in an outage is given back after it") {
  REQUIRE(s.comes_to_hit(slow, 10));
  larder::options settings = s.options({.memcached = {way.address()}, .fill_timeout = patient});
  settings.cache_timeout = impatient;
  const larder::database unlucky{s.data().url(), settings};
  int name = 0;
  go_bad_at(":lease:", mode::hold_replies,
            [&] { unlucky.remember(std::to_string(++name), [] { return 0; }); });
  REQUIRE(support::eventually([&] { return !server.keys(":lease:").empty(); }));
  way.set(mode::pass);
  CHECK(support::eventually([&] { return server.keys(":lease:").empty(); }, 30));
}

}  // namespace faults::network
