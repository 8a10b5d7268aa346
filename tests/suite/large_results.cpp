#include "support/blog.hpp"

#include <catch2/catch.hpp>

#include <numeric>
#include <random>

namespace large_results {

using namespace support;
using larder::col;

void add_users(blog& b, int last) {
  b.db.execute("WITH RECURSIVE n(i) AS (SELECT 3 UNION ALL SELECT i + 1 FROM n WHERE i < " +
               std::to_string(last) +
               ") INSERT INTO users SELECT i, 'user ' || (CAST(i AS BIGINT) * i * 7919) FROM n");
}

TEST_CASE("100,000 rows are a hit in a second process, and a lost chunk is a miss") {
  blog b{{engine::sqlite_wal, store::memcached}};
  add_users(b, 100'000);
  b.selects();
  const auto everyone = [&] {
    return b.open().query<user>("SELECT * FROM users").all().to_vector();
  };
  const std::vector<user> first = everyone();
  CHECK(first.size() == 100'000);
  CHECK((everyone() == first));
  CHECK(b.selects() == 1);

  const auto chunks = b.keys(":chunk:");
  REQUIRE(chunks.size() > 1);
  b.servers().front()->remove(chunks.back());
  CHECK((everyone() == first));
  CHECK(b.selects() == 1);
}

TEST_CASE("entries of any size are split to the server's own item limit") {
  const memcached_server small{{"-I", "16k", "-o", "slab_chunk_max=16384"}};
  const larder::database db{"sqlite3://:memory:",
                            {.memcached = {small.address()},
                             .local_bytes = 0,
                             .cache_timeout = std::chrono::seconds{10}}};
  std::mt19937 random{1};
  for (const std::size_t size : {0U, 8'000U, 15'900U, 16'384U, 100'000U}) {
    for (const bool compressible : {true, false}) {
      std::string text(size, 'a');
      if (!compressible) std::ranges::generate(text, [&] { return static_cast<char>(random()); });
      int runs = 0;
      const auto read = [&] {
        return db.remember(std::to_string(size * 2 + (compressible ? 1 : 0)),
                           [&] { return ++runs, text; });
      };
      CHECK((read() == text && read() == text));
      CHECK(runs == 1);
    }
  }
  CHECK(db.stats().cache_errors == 0);
}

TEST_CASE("a result past max_entry_bytes is returned whole and not cached") {
  blog b{GENERATE(from_range(every_setup())), {.max_entry_bytes = 2000}};
  INFO(b.is);
  add_users(b, 500);
  b.selects();
  CHECK(b.users.select().all().size() == 500);
  CHECK_THAT(b.db.run("SELECT * FROM users").reason, Catch::Contains("max_entry_bytes"));
  CHECK(b.users.select().all().size() == 500);
  CHECK(b.selects() == 3);
}

TEST_CASE("a select by ids reloads the ids and the one row that changed") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  add_users(b, 50);
  const auto list = b.users.where(col<&user::id> > 1).order_by(col<&user::id>.desc()).by_ids();
  CHECK(list.all().size() == 49);
  b.selects();
  CHECK(list.all().back() == user{2, "bob"});
  CHECK(b.selects() == 0);

  b.users.update({2, "rob"});
  const auto before = b.db.stats();
  CHECK(list.all().back() == user{2, "rob"});
  CHECK((b.db.stats() - before).misses == 2);
  CHECK(b.selects() == 2);

  b.db.transact([&] {
    b.users.remove(2);
    CHECK(list.all().back().id == 3);
  });
  CHECK(list.all().back().id == 3);
}

TEST_CASE("find_many takes 100,000 ids") {
  const auto is_in_process = [](setup each) { return each.cache == store::in_process; };
  blog b{GENERATE_COPY(filter(is_in_process, from_range(every_setup())))};
  INFO(b.is);
  add_users(b, 90'000);
  ids wanted(100'000);
  std::iota(wanted.rbegin(), wanted.rend(), 1);
  b.selects();
  for (const std::uint64_t selects : {4U, 0U}) {
    ids found;
    for (const auto& each : b.users.find_many(wanted)) found.push_back(each ? each->id : 0);
    CHECK(std::ranges::count(found, 0) == 10'000);
    CHECK(std::equal(found.begin() + 10'000, found.end(), wanted.begin() + 10'000));
    CHECK(b.selects() == selects);
  }
}

TEST_CASE("find_many takes more ids than one get to memcached holds") {
  blog b{GENERATE(from_range(shared_setups()))};
  INFO(b.is);
  add_users(b, 1200);
  ids wanted(1200);
  std::iota(wanted.begin(), wanted.end(), 1);
  b.selects();
  b.users.find_many(wanted);
  CHECK(larder::repository<user>{b.open()}.find_many(wanted).back()->id == 1200);
  CHECK(b.selects() == 1);
}

}  // namespace large_results
