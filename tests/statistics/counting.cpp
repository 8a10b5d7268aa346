// What `database::stats` counts.

#include <larder/prometheus.hpp>

#include "core/tallies.hpp"
#include "support/blog.hpp"

#include <catch2/catch.hpp>

#include <latch>
#include <thread>

namespace counting {

using namespace support;
using namespace std::chrono_literals;
using Catch::Contains;
using figures = std::vector<std::uint64_t>;

constexpr setup in_process{engine::sqlite_wal, store::in_process};
constexpr setup with_memcached{engine::sqlite_wal, store::memcached};

/// Hits, misses, bypasses and writes.
figures of(const larder::counts& each) {
  return {each.hits, each.misses, each.bypasses, each.writes};
}

TEST_CASE("reads and writes are counted in total, by table and by statement") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  const std::string join = "select count(*) from posts join users on users.id = user_id";
  b.selects();
  const larder::statistics before = b.db.stats();
  for (int i = 0; i < 3; ++i) CHECK(b.db.query<int>(join).one() == 3);
  for (const char* id : {"1", "2", "1"}) {
    b.db.query(std::string{"select name from users where id = "} + id).all();
  }
  b.db.execute("update posts set likes = 5 where id = 1");
  b.db.query("select random() from posts").all();

  const larder::statistics since = b.db.stats() - before;
  CHECK(of(since) == figures{3, 3, 1, 1});
  CHECK(since.queries == 4);
  CHECK(b.selects() == 4);
  CHECK(since.local_hits == (b.options().local_bytes > 0 ? 3 : 0));
  CHECK(since.local_hits + since.shared_hits == 3);
  CHECK(of(since.tables.at("users")) == figures{3, 3, 0, 0});
  CHECK(of(since.tables.at("posts")) == figures{2, 1, 1, 1});
  CHECK(since.bumps >= 1);
  CHECK(since.tables.at("posts").bumps == since.bumps);
  CHECK(of(since.statements.at(join)) == figures{2, 1, 0, 0});
  CHECK(of(since.statements.at("select name from users where id = ?")) == figures{1, 2, 0, 0});
  REQUIRE(since.bypass_reasons.size() == 1);
  CHECK_THAT(since.bypass_reasons.begin()->first, Contains("random"));
  CHECK(since.statements.at(join).time_saved == 2 * since.statements.at(join).query_time);
  CHECK(since.time_saved > 0ns);
}

TEST_CASE("a hit is counted under the tier that had it") {
  blog b{with_memcached};
  b.posts.find(1);
  const larder::database second = b.open();
  const larder::repository<post> posts{second};
  posts.find(1);
  posts.find_many({1, 1, 2});
  const larder::counts seen = second.stats().tables.at("posts");
  CHECK(figures{seen.shared_hits, seen.local_hits, seen.misses} == figures{1, 2, 1});
  CHECK(second.stats().round_trips > 0);
}

TEST_CASE("no hit is lost between threads") {
  const blog b{in_process};
  b.posts.find(1);
  constexpr int count = 20;  // Alive at once, so that some share a cache line.
  std::latch all_started{count};
  {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int i = 0; i < count; ++i) {
      threads.emplace_back([&] {
        b.posts.find(1);
        all_started.arrive_and_wait();
        for (int read = 1; read < 50'000; ++read) b.posts.find(1);
        (void)b.db.stats();
      });
    }
  }
  CHECK(of(b.db.stats()) == figures{1'000'000, 1, 0, 0});
}

TEST_CASE("epochs and cache errors are counted and logged") {
  const blog b{in_process};
  memcached_server server;
  std::string log;
  const larder::database db{
      b.data().url(),
      {.memcached = {server.address()},
       .cache_timeout = 10s,
       .log = [&](larder::log_level, std::string_view line) { log.append(line).append("\n"); }}};
  const auto likes = [&] { return db.query<int>("select sum(likes) from posts").one(); };
  CHECK(likes() == 60);
  const larder::statistics before = db.stats();
  b.data().outside("update posts set likes = 1");
  REQUIRE(eventually([&] { return likes() == 3 && db.stats().epochs > before.epochs; }));
  const larder::statistics since = db.stats() - before;
  REQUIRE(since.epoch_reasons.size() == 1);
  CHECK_THAT(log, Contains(since.epoch_reasons.begin()->first));
  CHECK(since.cache_errors == 0);

  server.stop();
  log.clear();
  db.execute("update posts set likes = 2");
  CHECK(likes() == 6);
  CHECK(db.stats().cache_errors > 0);
  CHECK_THAT(log, Contains(server.address()));
}

TEST_CASE("no value reaches the statistics or the log") {
  std::string log;
  const blog b{GENERATE_COPY(from_range(shared_setups())),
               {.scopes = {"posts.slug"},
                .shadow_fraction = 1,
                .log = [&](larder::log_level, std::string_view line) { log += line; }}};
  for (int i = 0; i < 2; ++i) {
    b.posts.find_by<&post::slug>("secret");
    b.posts.find(1424242424);  // Ten digits, so that no time in seconds can hold it by chance.
    b.db.query("select * from posts where slug = ?", "secret").in_namespace("secret").all();
    b.db.query("select 'secret', 1424242424 /* secret */ from posts -- secret")
        .group("secret")
        .all();
    b.db.query("select random() from posts where slug in ('secret', 'it''s secret')").all();
    b.db.remember("secret", [] { return 1; });
    b.db.execute("update posts set slug = 'secret' where id = 1");
    b.db.invalidate_namespace("secret");
  }
  CHECK_THROWS(b.db.query("select 'secret").all());
  const std::string all = larder::to_prometheus(b.db.stats(), {.per_statement = true});
  CHECK_THAT(all, Contains("select * from posts where slug = ?"));
  CHECK_THAT(all + log, !Contains("secret") && !Contains("1424242424"));
}

TEST_CASE("statements past the limit share one row, and still count for their tables") {
  const blog b{in_process};
  for (int i = 0; i < 1100; ++i) {
    b.db.query("select 1 as c" + std::to_string(i) + " from " + (i % 2 == 0 ? "posts" : "users"))
        .all();
  }
  const larder::statistics now = b.db.stats();
  CHECK(now.statements.size() == 1001);
  CHECK(now.statements.at("(other)").misses == 100);
  CHECK(now.tables.at("posts").misses == 550);
  CHECK(now.tables.at("users").misses == 550);
}

TEST_CASE("counts stay with the table that was read") {
  const blog b{in_process};
  b.db.execute("create view everyone as select id from posts");
  b.db.query("select * from everyone").all();
  b.db.execute("drop view everyone; create view everyone as select id from users");
  b.db.query("select * from everyone").all();
  CHECK(b.db.stats().tables.at("posts").misses == 1);
  CHECK(b.db.stats().tables.at("users").misses == 1);
  CHECK(b.db.stats().statements.at("select * from everyone").misses == 2);
}

TEST_CASE("time saved never falls, though the mean query time does") {
  larder::core::tally one{0};
  const auto miss = [&](std::chrono::nanoseconds took) {
    one.miss();
    one.query(took);
  };
  miss(90ms);
  one.shared_hit();
  CHECK(one.snapshot().time_saved == 90ms);
  miss(10ms);
  one.shared_hit();
  CHECK(one.snapshot().time_saved == 140ms);
}

TEST_CASE("tables and reasons are bounded, and nothing past a bound is lost") {
  larder::core::tallies all;
  for (int i = 0; i < 6000; ++i) {
    const std::string name = std::to_string(i);
    all.for_statement(name, {name}).miss();
    all.for_statement("0").bypass(name);
    all.committed(name, 1);
    all.new_epoch(name);
  }
  const larder::statistics now = all.snapshot();
  CHECK(figures{now.misses, now.bypasses, now.bumps, now.epochs} == figures(4, 6000));
  CHECK(now.tables.size() == 5001);
  CHECK(now.bypass_reasons.size() == 33);
  CHECK(now.epoch_reasons.size() == 33);
}

}  // namespace counting
