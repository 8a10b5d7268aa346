#include "support/blog.hpp"

#include <catch2/catch.hpp>

#include <thread>

namespace lifetimes {

using namespace support;
using namespace std::chrono_literals;

template <class Read>
std::uint64_t selects_of_two(blog& b, Read read, std::chrono::milliseconds between = 0ms) {
  b.selects();
  const auto first = read();
  std::this_thread::sleep_for(between);
  CHECK(read() == first);
  return b.selects();
}

TEST_CASE("a query's lifetime may be anything from zero to forever") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  const auto with = [&](larder::lifetime ttl) {
    return [&b, ttl] { return b.posts.select().ttl(ttl).count(); };
  };
  CHECK(selects_of_two(b, with(0ms)) == 2);
  CHECK(selects_of_two(b, with(20ms), 30ms) == 2);
  for (const larder::lifetime ttl :
       {larder::lifetime{1h}, larder::lifetime{30 * 24h - 1s}, larder::lifetime{30 * 24h},
        larder::lifetime{30 * 24h + 1s}, larder::forever - 1ms, larder::forever}) {
    CHECK(selects_of_two(b, with(ttl)) == 1);
  }
  CHECK(eventually([&] { return selects_of_two(b, with(900ms)) == 1; }));
  CHECK_THROWS_AS(with(-1ms)(), larder::usage_error);
}

TEST_CASE("a query's lifetime beats its table's, which beats the default") {
  blog b{GENERATE(from_range(every_setup())), {.ttl = 20ms, .tables = {{"users", {.ttl = 1h}}}}};
  INFO(b.is);
  CHECK(selects_of_two(
            b, [&] { return *b.posts.find(1); }, 30ms) == 2);
  CHECK(selects_of_two(
            b, [&] { return *b.users.find(1); }, 30ms) == 1);
  CHECK(selects_of_two(
            b, [&] { return b.posts.select().ttl(1h).count(); }, 30ms) == 1);
  CHECK(selects_of_two(
            b, [&] { return b.db.query<int>("SELECT count(*) FROM users, posts").one(); }, 30ms) ==
        2);
}

TEST_CASE("a table can be left uncached") {
  blog b{GENERATE(from_range(every_setup())), {.tables = {{"posts", {.ttl = 0ms}}}}};
  INFO(b.is);
  CHECK(selects_of_two(b, [&] { return *b.posts.find(1); }) == 2);
  CHECK(selects_of_two(b, [&] { return *b.posts.find_many({1, 2})[1]; }) == 2);
  CHECK(selects_of_two(b, [&] { return b.posts.select().ttl(1h).count(); }) == 2);
  CHECK(selects_of_two(b, [&] { return *b.users.find(1); }) == 1);
}

TEST_CASE("caching can be switched off without stopping invalidation") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  b.posts.find_many({1, 2});
  b.db.set_caching(false);
  CHECK(selects_of_two(b, [&] { return *b.posts.find(2); }) == 2);
  b.posts.update({1, 1, "a", 11});
  b.db.set_caching(true);
  b.selects();
  CHECK(b.posts.find(1)->likes == 11);
  CHECK(b.posts.find(2)->likes == 20);
  CHECK(b.selects() == 1);
}

TEST_CASE("a table, or everything, can be invalidated by hand from another process") {
  blog b{GENERATE(from_range(shared_setups()))};
  INFO(b.is);
  const larder::database other = b.open();
  const auto reloaded = [&] {
    b.selects();
    CHECK(b.posts.find(1)->likes == 10);
    CHECK(b.users.find(1)->name == "ann");
    return b.selects();
  };
  CHECK(reloaded() == 2);
  other.invalidate_table("posts");
  CHECK(reloaded() == 1);
  other.invalidate_all();
  CHECK(reloaded() == 2);
  CHECK_THROWS_WITH(other.invalidate_table("psots"), Catch::Contains("no table named psots"));
}

}  // namespace lifetimes
