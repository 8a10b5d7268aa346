#include "support/blog.hpp"

#include <soci/soci.h>
#include <catch2/catch.hpp>

#include <future>
#include <thread>

namespace transactions {

using namespace support;
using namespace std::chrono_literals;
using Catch::Contains;

template <class Read>
auto on_another_thread(Read read) {
  return std::async(std::launch::async, read).get();
}

TEST_CASE("a transaction sees its own writes, and others see them once it commits") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  const auto likes = [&] { return b.posts.find(1)->likes; };
  CHECK(likes() == 10);
  const int returned = b.db.transact([&] {
    b.posts.update({1, 1, "a", 11});
    CHECK(on_another_thread(likes) == 10);
    CHECK(b.selects() == 1);
    CHECK(likes() == 11);
    return likes();
  });
  CHECK(returned == 11);
  CHECK(b.selects() == 2);
  CHECK(on_another_thread(likes) == 11);
  CHECK(likes() == 11);
  CHECK(b.selects() == 1);
}

TEST_CASE("transactions nest by savepoint") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  CHECK(b.posts.select().count() == 3);
  b.db.transact([&] {
    b.db.transact([&] { b.posts.remove(1); });
    const auto failing = [&] {
      b.db.transact([&] { b.posts.remove(2); });
      b.posts.insert({.slug = "c"});
    };
    CHECK_THROWS_AS(b.db.transact(failing), soci::soci_error);
    b.posts.remove(3);
  });
  CHECK(ids_of(b.posts.select().all()) == ids{2});
  CHECK(b.posts.select().count() == 1);
}

TEST_CASE("nothing inside transact can run outside its transaction") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  CHECK_THROWS_WITH(b.db.transact([&] { b.posts.remove(1), b.db.execute("COMMIT"); }),
                    Contains("transact ends its own transaction"));
  const auto swallowing = [&] {
    b.posts.remove(1);
    CHECK_THROWS(b.db.execute(b.is.is_sqlite() ? "INSERT OR ROLLBACK INTO users VALUES (1, 'x')"
                                               : "INSERT INTO users VALUES (1, 'x')"));
    CHECK_THROWS(b.posts.remove(2));
  };
  CHECK_THROWS_AS(b.db.transact(swallowing), larder::transaction_aborted);
  CHECK(b.posts.select().count() == 3);
}

TEST_CASE("BEGIN typed on the database stays with its thread, and ends with it") {
  blog b{GENERATE(from_range(every_setup())), {.pool_size = 2}};
  INFO(b.is);
  const auto count = [&] { return b.posts.select().count(); };
  b.db.execute("BEGIN");
  b.posts.remove(1);
  CHECK(count() == 2);
  CHECK(on_another_thread(count) == 3);
  b.db.execute("COMMIT");
  CHECK(on_another_thread(count) == 2);

  for (int round = 0; round < 3; ++round) {
    std::thread{[&] { b.db.execute("BEGIN"), b.posts.remove(2); }}.join();
  }
  CHECK(b.posts.remove(3));
  CHECK(count() == 1);
}

TEST_CASE("a session is one connection, and closing it rolls back") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  constexpr const char* count = "SELECT count(*) FROM posts";
  {
    const larder::session own{b.db};
    CHECK(b.db.query<int>(count).one() == 3);
    CHECK(own.query<int>(count).one() == 3);
    CHECK(b.selects() == 1);
    own.execute("BEGIN; DELETE FROM posts");
    CHECK(own.in_transaction());
    CHECK(own.query<int>(count).one() == 0);
    CHECK(b.db.query<int>(count).one() == 3);
  }
  b.posts.remove(1);
  CHECK(b.db.query<int>(count).one() == 2);
}

TEST_CASE("the pool runs on_connect on each connection, and says when it is used up") {
  std::atomic<int> opened{0};
  blog b{{engine::sqlite_wal, store::in_process},
         {.pool_size = 2, .busy_timeout = 20ms, .on_connect = [&](soci::session& connection) {
            connection << "PRAGMA cache_size = 77";
            ++opened;
          }}};
  const auto cache_size = [&] { return b.db.query<int>("PRAGMA cache_size").one(); };
  b.db.transact([&] {
    on_another_thread([&] {
      b.db.execute("BEGIN");
      CHECK(cache_size() == 77);
      CHECK_THROWS_AS(on_another_thread(cache_size), larder::pool_timeout);
    });
  });
  CHECK(opened == 2);

  b.db.execute("PRAGMA cache_size = 88");
  b.db.transact([&] {
    CHECK(cache_size() == 88);
    CHECK(on_another_thread(cache_size) == 88);
  });
}

TEST_CASE("threads that write and read at once lose nothing and read nothing stale") {
  blog b{GENERATE(from_range(every_setup())), {.pool_size = 4, .busy_timeout = 60s}};
  INFO(b.is);
  std::atomic<int> committed{10};
  std::atomic<int> stale{0};
  const auto work = [&] {
    for (int round = 0; round < 25; ++round) {
      b.db.transact([&] { b.db.execute("UPDATE posts SET likes = likes + 1 WHERE id = 1"); });
      const int least = ++committed;
      stale += b.posts.find(1)->likes < least ? 1 : 0;
      stale += b.db.query<int>("SELECT max(likes) FROM posts WHERE id < 2").one() < least ? 1 : 0;
    }
  };
  std::vector<std::future<void>> threads(8);
  for (auto& each : threads) each = std::async(std::launch::async, work);
  for (auto& each : threads) each.get();
  CHECK(stale == 0);
  CHECK(b.posts.find(1)->likes == 210);
}

}  // namespace transactions
