// A select and a write must name the same counter for one value, whatever SQLite makes of it.

#include "scene.hpp"

namespace counters {

using namespace scene;

void tell_with_scope(const std::vector<story>& stories) {
  tell(stories,
       {{engine::sqlite_wal, store::in_process}, {engine::sqlite_journal, store::memcached_alone}},
       {.scopes = {"t.s"}});
}

story changes(const char* name, const char* schema, const char* select, const char* before,
              const char* write, const char* after) {
  return {name, {{runs, schema}, {cached, select, before}, {runs, write}, {cached, select, after}}};
}

story appears(const char* name, const char* schema, const char* select, const char* insert) {
  return changes(name, schema, select, "0", insert, "1");
}

TEST_CASE("values that SQLite takes for equal reach each other's entries") {
  const char* const numbers = "CREATE TABLE t(k INTEGER PRIMARY KEY, s INT, u NUMERIC UNIQUE)";
  const char* const words = "CREATE TABLE t(k TEXT PRIMARY KEY, s TEXT, u UNIQUE)";
  const char* const folded =
      "CREATE TABLE t(k TEXT COLLATE NOCASE PRIMARY KEY, s TEXT COLLATE RTRIM)";
  tell_with_scope({
      appears("a padded number as a key", numbers, "SELECT count(*) FROM t WHERE k = ' 07'",
              "INSERT INTO t(k) VALUES (7)"),
      appears("a real as a key", numbers, "SELECT count(*) FROM t WHERE k = 7.0",
              "INSERT INTO t(k) VALUES ('7')"),
      appears("text that is stored as a number", numbers, "SELECT count(*) FROM t WHERE s = 70",
              "INSERT INTO t(s) VALUES ('7e1')"),
      appears("a fraction as text", numbers, "SELECT count(*) FROM t WHERE u = '0.50'",
              "INSERT INTO t(u) VALUES (0.5)"),
      appears("a number that is stored as text", words, "SELECT count(*) FROM t WHERE k = '7.5'",
              "INSERT INTO t(k) VALUES (7.5)"),
      appears("a number compared with text", words, "SELECT count(*) FROM t WHERE s = -7",
              "INSERT INTO t(s) VALUES ('-7')"),
      appears("a whole real in a column with no type", words, "SELECT count(*) FROM t WHERE u = 7",
              "INSERT INTO t(u) VALUES (7.0)"),
      appears("another case", folded, "SELECT count(*) FROM t WHERE k = 'JAM'",
              "INSERT INTO t(k) VALUES ('jam')"),
      appears("trailing spaces", folded, "SELECT count(*) FROM t WHERE s = 'jam'",
              "INSERT INTO t(s) VALUES ('jam  ')"),
      appears("a collation in the select", words,
              "SELECT count(*) FROM t WHERE k = 'JAM' COLLATE NOCASE",
              "INSERT INTO t(k) VALUES ('jam')"),
  });
}

TEST_CASE("old and new values are those of the row, where the pre-update hook has others") {
  tell_with_scope({
      changes("a key that the hook takes for a real, in a table without a rowid",
              "CREATE TABLE t(weight REAL, k INTEGER PRIMARY KEY) WITHOUT ROWID;"
              "INSERT INTO t VALUES (1, 9007199254740993)",
              "SELECT count(*) FROM t WHERE k = 9007199254740993", "1", "DELETE FROM t", "0"),
      changes("the same for a scope",
              "CREATE TABLE t(s INTEGER, k REAL PRIMARY KEY) WITHOUT ROWID;"
              "INSERT INTO t VALUES (-9007199254740993, 1)",
              "SELECT count(*) FROM t WHERE s = -9007199254740993", "1", "UPDATE t SET s = 0", "0"),
      changes("a row that is older than its column",
              "CREATE TABLE t(k INTEGER PRIMARY KEY); INSERT INTO t VALUES (1);"
              "ALTER TABLE t ADD s DEFAULT 7",
              "SELECT count(*) FROM t WHERE s = 7", "1", "UPDATE t SET s = 8", "0"),
      appears("such a row, copied whole into another table",
              "CREATE TABLE old(k INTEGER PRIMARY KEY); INSERT INTO old VALUES (1);"
              "ALTER TABLE old ADD s DEFAULT 7; CREATE TABLE t(k INTEGER PRIMARY KEY, s DEFAULT 7)",
              "SELECT count(*) FROM t WHERE s = 7", "INSERT INTO t SELECT * FROM old"),
      appears("a row copied whole into a table without a rowid",
              "CREATE TABLE old(s, k PRIMARY KEY) WITHOUT ROWID; INSERT INTO old VALUES (7, 1);"
              "CREATE TABLE t(s, k PRIMARY KEY) WITHOUT ROWID",
              "SELECT count(*) FROM t WHERE k = 1", "INSERT INTO t SELECT * FROM old"),
      changes("a column after a generated one",
              "CREATE TABLE t(k INTEGER PRIMARY KEY, g AS (k + 1), s INT, x);"
              "INSERT INTO t VALUES (1, 7, 8)",
              "SELECT count(*) FROM t WHERE s = 7", "1", "DELETE FROM t", "0"),
      appears("a generated scope", "CREATE TABLE t(k INTEGER PRIMARY KEY, s AS (k + 1))",
              "SELECT count(*) FROM t WHERE s = 7", "INSERT INTO t VALUES (6)"),
      appears("a value that a trigger sets",
              "CREATE TABLE t(k INTEGER PRIMARY KEY, s); CREATE TRIGGER fix AFTER INSERT ON t "
              "BEGIN UPDATE t SET s = 7 WHERE k = new.k; END",
              "SELECT count(*) FROM t WHERE s = 7", "INSERT INTO t VALUES (1, 0)"),
      changes("a row that REPLACE removes for another key",
              "CREATE TABLE t(k INTEGER PRIMARY KEY, u UNIQUE); INSERT INTO t VALUES (1, 7)",
              "SELECT count(*) FROM t WHERE k = 1", "1", "REPLACE INTO t VALUES (2, 7)", "0"),
      appears("a key that moves",
              "CREATE TABLE t(a, b, PRIMARY KEY (b, a)); INSERT INTO t VALUES (1, 2)",
              "SELECT count(*) FROM t WHERE a = 2 AND b = 1", "UPDATE t SET a = b, b = a"),
  });
}

TEST_CASE("a NULL in a column whose default is NULL is a single-row write") {
  tell_with_scope({{"in and out",
                    {{runs, "CREATE TABLE t(k INTEGER PRIMARY KEY, s INT DEFAULT NULL)"},
                     {cached, "SELECT k FROM t WHERE s = 7", ""},
                     {runs, "INSERT INTO t(k) VALUES (1)"},
                     {runs, "DELETE FROM t"},
                     {kept, "SELECT k FROM t WHERE s = 7", ""}}}});
}

TEST_CASE("a select that only looks like one of a single row depends on the others too") {
  const char* const select = GENERATE(
      "SELECT label FROM shelves WHERE id = 1 OR id = 2",
      "SELECT label FROM shelves WHERE NOT id = 1", "SELECT label FROM shelves WHERE id = 1 = 0",
      "SELECT label FROM shelves WHERE (id = 1) IS FALSE",
      "SELECT label FROM shelves WHERE id = 1 + 1",
      "SELECT label FROM shelves WHERE 0 BETWEEN 0 AND id = 1",
      "SELECT label FROM shelves WHERE CASE WHEN 1 AND id = 1 AND 1 THEN 0 ELSE 1 END",
      "SELECT label FROM shelves WHERE (1 AND id = 1 AND 1) = 0",
      "SELECT b.label FROM shelves a, shelves b WHERE a.id = 1",
      "SELECT (SELECT min(label) FROM shelves) FROM shelves WHERE id = 1",
      "SELECT label FROM shifted WHERE id = 1",
      "SELECT min(label), count(*) FILTER (WHERE id = 1) FROM shelves");
  pantry p{{engine::sqlite_wal, store::in_process}};
  p.self.execute("CREATE VIEW shifted AS SELECT id - 1 AS id, label FROM shelves");
  const std::string before = transcript(p.self.run(select).rows);
  check_kept(p.self, select, before);
  p.self.execute("UPDATE shelves SET label = 'floor' WHERE id = 2");
  CHECK_THAT(transcript(p.self.run(select).rows), Catch::Contains("'floor'"));
}

TEST_CASE("a database in UTF-16 finds text that changed on its way in") {
  const larder::database db{"sqlite3://:memory:"};
  db.execute("PRAGMA encoding = 'UTF-16le'");
  db.execute("CREATE TABLE t(k TEXT PRIMARY KEY)");
  const auto count = db.query<int>("SELECT count(*) FROM t WHERE k = ?", "\xFF");
  CHECK(count.one() == 0);
  db.execute("INSERT INTO t VALUES (?)", "\xFF");
  CHECK(count.one() == 1);
}

}  // namespace counters
