// Results that are fetched in part, or are too large to cache.

#include "compare.hpp"
#include "support/process.hpp"

#include <catch2/catch.hpp>

namespace streaming {

using namespace support;
using Catch::Contains;
using differential::one;
using soci::into;

constexpr int row_count = 5000;
constexpr std::size_t small_entries = 100'000;
const char* const all_rows = "SELECT id, body FROM big ORDER BY id";

/// About a megabyte of rows.
struct large : world {
  large(setup chosen, std::size_t max_entry_bytes)
      : world{chosen}, db{(define_table(), open({.max_entry_bytes = max_entry_bytes}))} {}

  larder::database db;
  soci::session sql{larder::backend(db), ""};

 private:
  void define_table() const {
    data().define(fmt::format(R"(
        CREATE TABLE big (id INTEGER PRIMARY KEY, body TEXT);
        CREATE TABLE note (n INTEGER);
        INSERT INTO note VALUES (0);
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {})
        INSERT INTO big SELECT i, i || '{}' FROM n)",
                              row_count, std::string(200, 'x')));
  }
};

/// Fetches all the rows in batches, checks each, and counts them.
int rows_in_batches(soci::session& sql, std::size_t batch) {
  std::vector<int> ids(batch);
  std::vector<std::string> bodies(batch);
  soci::statement all = (sql.prepare << all_rows, into(ids), into(bodies));
  all.execute();
  int sound = 0;
  while (all.fetch()) {
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] == sound + 1 && bodies[i] == std::to_string(ids[i]) + std::string(200, 'x')) {
        ++sound;
      }
    }
  }
  return sound;
}

setup sqlite_setup() {
  return {GENERATE(engine::sqlite_wal, engine::sqlite_journal), store::in_process};
}

TEST_CASE("a result that was fetched in part is never taken for the whole") {
  const bool fits = GENERATE(true, false);
  large on{GENERATE(from_range(differential::setups())), fits ? 4'000'000 : small_entries};
  INFO(on.is);
  CHECK(one<int>(on.sql, all_rows) == 1);
  on.selects();
  for (const std::size_t batch : {1U, 777U, 9000U}) {
    CHECK(rows_in_batches(on.sql, batch) == row_count);
  }
  CHECK(on.selects() == (fits ? 0 : 3));
}

TEST_CASE("a select that has shrunk is cached again") {
  large on{GENERATE(from_range(differential::setups())), small_entries};
  CHECK(rows_in_batches(on.sql, 100) == row_count);
  on.sql << "DELETE FROM big WHERE id > 400";
  CHECK(rows_in_batches(on.sql, 100) + rows_in_batches(on.sql, 100) == 800);
  on.selects();
  CHECK(rows_in_batches(on.sql, 100) == 400);
  CHECK(on.selects() == 0);
}

TEST_CASE("a select with no end streams") {
  const scratch_folder folder;
  const std::string path = GENERATE(true, false) ? folder / "db" : ":memory:";
  const larder::database db{"sqlite3://" + path, {.max_entry_bytes = small_entries}};
  soci::session sql{larder::backend(db), ""};
  const bool in_transaction = GENERATE(false, true);
  if (in_transaction) sql.begin();
  long long number = 0;
  std::string step = "1";
  soci::statement endless =
      (sql.prepare << "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + :step FROM n) "
                      "SELECT i FROM n",
       into(number), soci::use(step));
  endless.execute();
  step = "2";  // Too late for this run.
  for (int i = 0; i < 60'000; ++i) endless.fetch();
  CHECK(number == 60'000);
  endless.execute(true);
  endless.fetch();
  CHECK(number == 3);
}

TEST_CASE("a session reads, writes and commits while it streams") {
  large on{sqlite_setup(), small_entries};
  const auto note = [&] { return on.db.query<int>("SELECT n FROM note").one(); };
  int seen = 0;
  for (const int id : soci::rowset<int>{(on.sql.prepare << all_rows)}) {
    ++seen;
    if (id % 1000 != 1) continue;
    on.sql << "UPDATE note SET n = " << id;
    CHECK(note() == id);
    soci::transaction work{on.sql};
    on.sql << "UPDATE note SET n = n + 1";
    id < 2000 ? work.commit() : work.rollback();
    CHECK(note() == (id < 2000 ? id + 1 : id));
    CHECK(one<int>(on.sql, "SELECT n FROM note") == note());
    CHECK(one<int>(on.sql, all_rows) == 1);
  }
  CHECK(seen == row_count);
  CHECK_FALSE(on.db.stats().epoch_reasons.contains("a write could not be traced"));
}

TEST_CASE("the old snapshot that a stream holds never reaches the cache") {
  large on{{engine::sqlite_wal, store::in_process}, small_entries};
  soci::session other{larder::backend(on.db), ""};
  const char* const note = "SELECT n FROM note";
  {
    const soci::rowset<int> open = (on.sql.prepare << all_rows);
    other << "UPDATE note SET n = 1";
    CHECK(one<int>(on.sql, note) == 0);
    CHECK(one<int>(other, note) == 1);
  }
  on.selects();
  CHECK(one<int>(on.sql, note) == 1);
  CHECK(on.selects() == 0);
}

TEST_CASE("a stream that breaks off says so") {
  large on{sqlite_setup(), small_entries};
  const auto drain = [](soci::statement& open) {
    while (open.fetch()) continue;
  };
  int id = 0;
  soci::statement failing =
      (on.sql.prepare << "SELECT id, body, abs(4000 - id - 9223372036854775807 - 1) FROM big",
       into(id));
  failing.execute();
  CHECK_THROWS_WITH(drain(failing), Contains("integer overflow"));

  soci::statement open = (on.sql.prepare << all_rows, into(id));
  open.execute();
  on.sql.close();
  CHECK_THROWS_WITH(drain(open), Contains("closed"));
  CHECK(on.db.execute("UPDATE note SET n = 1") == 1);
}

TEST_CASE("a closed session's stream lets go of a database in memory") {
  const larder::database db{"sqlite3://:memory:", {.max_entry_bytes = small_entries}};
  db.execute("CREATE TABLE t AS SELECT 1 AS n");
  soci::session sql{larder::backend(db), ""};
  soci::statement open =
      (sql.prepare << "WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT n FROM r, t) "
                      "SELECT i FROM r");
  open.execute();
  sql.close();
  CHECK_NOTHROW(db.execute("DROP TABLE t"));
}

TEST_CASE("a forked child leaves its parent's stream alone, and goes on without it") {
  large on{{engine::sqlite_wal, store::in_process}, small_entries};
  int id = 0;
  soci::statement open = (on.sql.prepare << all_rows, into(id));
  open.execute();
  process child{[&] {
    try {
      while (open.fetch()) continue;
      return 1;
    } catch (const larder::transaction_aborted&) {
      on.sql << "DELETE FROM big WHERE id > 10";
      return rows_in_batches(on.sql, 4) == 10 ? 0 : 2;
    }
  }};
  CHECK(child.wait() == 0);
  while (open.fetch()) continue;
  CHECK(id == row_count);
  CHECK(rows_in_batches(on.sql, 4) == 10);
}

}  // namespace streaming
