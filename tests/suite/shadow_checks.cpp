#include "support/blog.hpp"
#include "support/sql_function.hpp"

#include <catch2/catch.hpp>

namespace shadow_checks {

using namespace support;

TEST_CASE("shadow checks run hits again, and find nothing wrong with right ones") {
  blog b{GENERATE(from_range(every_setup())), {.shadow_fraction = 1}};
  INFO(b.is);
  for (const int likes : {11, 12}) {
    b.posts.update({1, 1, "a", likes});
    for (int round = 0; round < 2; ++round) {
      CHECK(b.posts.find(1)->likes == likes);
      CHECK(b.posts.find_many({1})[0]->likes == likes);
      CHECK(b.posts.select().in_namespace("n").count() == 3);
    }
  }
  const auto stats = b.db.stats();
  CHECK(stats.hits == 8);
  CHECK(stats.shadow_checks == 8);
  CHECK(stats.shadow_mismatches == 0);
  CHECK(b.selects() == 12);
}

TEST_CASE("shadow checks take about the share asked for") {
  blog b{{engine::sqlite_wal, store::in_process}, {.shadow_fraction = 0.25}};
  for (int round = 0; round <= 2000; ++round) b.posts.find(1);
  CHECK(b.db.stats().shadow_checks == Approx(500).margin(130));
  CHECK(b.selects() == b.db.stats().shadow_checks + 1);
}

TEST_CASE("a shadow check counts, logs and mends a hit that is wrong") {
  int factor = 1;
  std::string logged;
  blog b{
      {engine::sqlite_wal, GENERATE(store::in_process, store::memcached, store::memcached_alone)},
      {.shadow_fraction = 1,
       .on_connect = sql_function("liar", [&] { return factor; }),
       .log = [&](larder::log_level, std::string_view message) { logged = message; }}};
  INFO(b.is);
  const auto total = b.db.query<int>("SELECT sum(likes) * liar() FROM posts");
  CHECK(total.one() == 60);
  factor = 2;
  for (int round = 0; round < 3; ++round) CHECK(total.one() == 120);
  CHECK(b.db.stats().shadow_mismatches == 1);
  CHECK_THAT(logged, Catch::Contains("differed from the database"));
}

}  // namespace shadow_checks
