// What the backend adds to a native one: the cache, and its ties to the rest of the library.

#include "compare.hpp"
#include "support/blog.hpp"

#include <soci/sqlite3/soci-sqlite3.h>
#include <catch2/catch.hpp>

#include <atomic>
#include <cstring>
#include <optional>
#include <thread>

namespace caching {

using namespace support;
using Catch::Contains;
using differential::one;
using differential::setups;
using soci::into;
using soci::use;

int likes_of(soci::session& sql, int id) {
  int likes = -1;
  sql << "SELECT likes FROM posts WHERE id = :id", into(likes), use(id);
  return likes;
}

TEST_CASE("sessions and repositories end each other's entries, row by row") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  soci::session sql{larder::backend(b.db), ""};
  soci::session other{larder::backend(b.db), ""};
  CHECK(likes_of(sql, 1) + likes_of(sql, 2) + b.posts.find(1)->likes == 40);
  b.selects();
  CHECK(likes_of(other, 1) == 10);
  CHECK(b.selects() == 0);

  other << "UPDATE posts SET likes = 11 WHERE id = 1";
  CHECK(likes_of(sql, 2) == 20);
  CHECK(b.selects() == 0);
  CHECK(likes_of(sql, 1) == 11);
  CHECK(b.posts.find(1)->likes == 11);

  b.posts.update({1, 1, "a", 12});
  CHECK(likes_of(sql, 1) == 12);
  b.data().outside("UPDATE posts SET likes = 13 WHERE id = 1");
  CHECK(likes_of(sql, 1) == 13);
}

TEST_CASE("a prepared statement that was bypassed is cached once the schema allows it") {
  blog b{GENERATE(from_range(setups()))};
  INFO(b.is);
  b.db.execute("CREATE VIEW liked AS SELECT likes FROM posts WHERE id = 1 AND random() <> 0.5");
  soci::session sql{larder::backend(b.db), ""};
  int likes = 0;
  soci::statement select = (sql.prepare << "SELECT likes FROM liked", into(likes));
  const auto selects_in_three_runs = [&](int expected) {
    b.selects();
    for (int run = 0; run < 3; ++run) CHECK((select.execute(true) && likes == expected));
    return b.selects();
  };
  CHECK(selects_in_three_runs(10) == 3);
  CHECK(b.db.stats().bypass_reasons.size() == 1);

  b.db.execute("DROP VIEW liked; CREATE VIEW liked AS SELECT likes FROM posts WHERE id = 2");
  CHECK(selects_in_three_runs(20) == 1);
}

TEST_CASE("remember depends on what a session reads") {
  blog b{GENERATE(from_range(setups()))};
  soci::session sql{larder::backend(b.db), ""};
  int runs = 0;
  const auto doubled = [&] {
    return b.db.remember("doubled", [&] { return ++runs, 2 * likes_of(sql, 1); });
  };
  likes_of(sql, 1);
  CHECK(doubled() + doubled() == 40);
  CHECK(runs == 1);
  sql << "UPDATE posts SET likes = 4 WHERE id = 1";
  CHECK(doubled() == 8);
}

TEST_CASE("a session's transaction and temporary tables are its own") {
  blog b{GENERATE(from_range(setups()))};
  soci::session sql{larder::backend(b.db), ""};
  soci::session other{larder::backend(b.db), ""};
  {
    const soci::transaction work{sql};
    sql << "UPDATE posts SET likes = 0";
    CHECK(likes_of(sql, 1) == 0);
    CHECK(likes_of(other, 1) == 10);
    CHECK(likes_of(sql, 1) == 0);
  }
  sql << "CREATE TEMP TABLE posts AS SELECT 1 AS id, 77 AS likes";
  CHECK(likes_of(sql, 1) == 77);
  CHECK(likes_of(other, 1) == 10);
}

TEST_CASE("threads on a connection_pool read their own writes") {
  blog b{GENERATE(from_range(setups()))};
  soci::connection_pool pool{2};
  for (std::size_t i = 0; i < 2; ++i) pool.at(i).open(larder::backend(b.db), "");
  std::atomic<int> wrong{0};
  {
    std::vector<std::jthread> threads;
    for (int id = 1; id <= 3; ++id) {
      threads.emplace_back([&, id] {
        for (int likes = 0; likes < 20; ++likes) {
          soci::session{pool} << "UPDATE posts SET likes = :l WHERE id = :i", use(likes), use(id);
          soci::session sql{pool};
          for (int read = 0; read < 2; ++read) wrong += likes_of(sql, id) != likes ? 1 : 0;
        }
      });
    }
  }
  CHECK(wrong == 0);
  soci::session sql{pool};
  likes_of(sql, 1);
  b.selects();
  CHECK(likes_of(sql, 1) == 19);
  CHECK(b.selects() == 0);
}

TEST_CASE("a session, its statements and its database may end in any order") {
  const differential::shop place{GENERATE(from_range(setups()))};
  std::optional<larder::database> db = place.open();
  CHECK_THROWS_WITH((soci::session{larder::backend(*db), "other.db"}),
                    Contains("empty connect string"));
  soci::session sql{larder::backend(*db), ""};
  soci::statement old = (sql.prepare << "SELECT id FROM item");
  sql.reconnect();
  CHECK_THROWS_WITH(old.execute(true), Contains("closed or reconnected"));
  db.reset();
  CHECK(one<int>(sql, "SELECT count(*) FROM item") == 5);
  CHECK_THROWS_WITH(sql.reconnect(), Contains("has closed"));
}

TEST_CASE("sessions on a database in memory each have their own last id") {
  const larder::database db{"sqlite3://:memory:"};
  soci::session first{larder::backend(db), ""};
  soci::session second{larder::backend(db), ""};
  first << "CREATE TABLE t (id INTEGER PRIMARY KEY)";
  db.execute("INSERT INTO t VALUES (1)");
  first << "INSERT INTO t VALUES (2)";
  CHECK(one<int>(second, "SELECT last_insert_rowid()") == 0);
  second << "INSERT INTO t VALUES (3)";
  long long id = 0;
  first.get_last_insert_id("t", id);
  CHECK(id == 2);
  CHECK(one<int>(second, "SELECT last_insert_rowid()") == 3);
  CHECK(db.query<int>("SELECT last_insert_rowid()").one() == 1);
}

TEST_CASE("more into elements than columns is an error") {
  blog b{GENERATE(from_range(setups()))};
  soci::session sql{larder::backend(b.db), ""};
  int first = 0;
  int second = 0;
  CHECK_THROWS_WITH((sql << "SELECT id FROM posts", into(first), into(second)),
                    Contains("more into elements"));
}

TEST_CASE("a cast of get_backend finds no native handle") {
  const larder::database db{"sqlite3://:memory:"};
  soci::session sql{larder::backend(db), ""};
  CHECK(sql.get_backend_name() == "larder");
  larder::with_native(sql, [&](soci::session& native) {
    CHECK(native.get_backend_name() == "sqlite3");
    CHECK_THROWS_WITH(sql << "SELECT 1", Contains("inside with_native"));
    larder::with_native(native, [&](soci::session& same) { CHECK(&same == &native); });

    // The bytes at the place of `conn_`, without the cast that a sanitiser would stop at.
    auto* real = static_cast<soci::sqlite3_session_backend*>(native.get_backend());
    const auto place = reinterpret_cast<char*>(&real->conn_) - reinterpret_cast<char*>(real);
    const void* found = real;
    std::memcpy(&found, reinterpret_cast<char*>(sql.get_backend()) + place, sizeof found);
    CHECK(found == nullptr);
  });
}

void check_native_writes(const larder::database& db) {
  soci::session sql{larder::backend(db), ""};
  const auto natively = [&](const char* text) {
    larder::with_native(sql, [&](soci::session& native) { native << text; });
  };
  const auto width = [&] {
    soci::row cells;
    sql << "SELECT * FROM users WHERE id = 1", into(cells);
    return cells.size();
  };
  CHECK(likes_of(sql, 1) == 10);
  natively("UPDATE posts SET likes = 11");
  CHECK(likes_of(sql, 1) == 11);
  CHECK(width() == 2);
  natively("ALTER TABLE users ADD COLUMN age INT");
  CHECK(width() == 3);

  sql.begin();
  sql << "UPDATE posts SET likes = 12 WHERE id = 2";
  natively("ALTER TABLE users ADD COLUMN height INT");
  natively("UPDATE posts SET likes = 12 WHERE id = 1");
  sql.commit();
  CHECK(width() == 4);
  CHECK(likes_of(sql, 1) == 12);

  natively("BEGIN");
  natively("UPDATE posts SET likes = 13");
  CHECK(likes_of(sql, 1) == 13);
  natively("ROLLBACK");
  CHECK(likes_of(sql, 1) == 12);

  sql.begin();
  sql << "UPDATE posts SET likes = 14";
  natively("COMMIT");
  CHECK(likes_of(sql, 1) == 14);
  const larder::statistics before = db.stats();
  CHECK(likes_of(sql, 1) == 14);
  CHECK((db.stats() - before).hits == 1);

  natively("CREATE TEMP TABLE posts AS SELECT 1 AS id, 77 AS likes");
  CHECK(likes_of(sql, 1) == 77);
}

TEST_CASE("writes through the native session are noticed") {
  const blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  check_native_writes(b.db);
}

TEST_CASE("writes through the native session are noticed in memory") {
  const larder::database db{"sqlite3://:memory:"};
  db.execute(R"(CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT);
                CREATE TABLE posts (id INTEGER PRIMARY KEY, likes INTEGER);
                INSERT INTO users VALUES (1, 'ann'); INSERT INTO posts VALUES (1, 10), (2, 20))");
  check_native_writes(db);
}

TEST_CASE("a SQLite handle that is kept past with_native still leaves nothing stale") {
  blog b{{engine::sqlite_wal, GENERATE(store::in_process, store::memcached)}};
  soci::session sql{larder::backend(b.db), ""};
  soci::session* kept = nullptr;
  larder::with_native(sql, [&](soci::session& native) { kept = &native; });
  sql << "CREATE VIEW answer AS SELECT name FROM users WHERE id = 1";
  CHECK(one<std::string>(sql, "SELECT name FROM answer") == "ann");
  sql.begin();
  sql << "UPDATE posts SET likes = 11";
  *kept << "DROP VIEW answer";
  *kept << "CREATE VIEW answer AS SELECT name FROM users WHERE id = 2";
  sql.commit();
  CHECK(one<std::string>(sql, "SELECT name FROM answer") == "bob");

  CHECK(likes_of(sql, 1) == 11);
  *kept << "BEGIN";
  *kept << "UPDATE posts SET likes = 12";
  CHECK(likes_of(sql, 1) == 12);
  *kept << "ROLLBACK";
  CHECK(likes_of(sql, 1) == 11);
}

}  // namespace caching
