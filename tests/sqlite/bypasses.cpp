// What the file's mark does not cover is not cached, and what a connection keeps is its own.

#include "scene.hpp"
#include "sql/sqlite/file_marks.hpp"

namespace bypasses {

using namespace scene;

TEST_CASE("temporary objects are their connection's own") {
  tell({{"a table that hides another",
         {{cached, top, "'top'"},
          {runs, "CREATE TEMP TABLE shelves AS SELECT 1 AS id, 'mine' AS label"},
          {bypassed, top, "'mine'"},
          {cached, top, "'top'", peer},
          {runs, "DROP TABLE temp.shelves"},
          {cached, top, "'top'"}}},
        {"a view with the name of the table that it reads",
         {{runs, "CREATE TEMP VIEW shelves AS SELECT id - 1 AS id, label FROM main.shelves"},
          {cached, top, "'low'"},
          {cached, top, "'top'", peer},
          {runs, "UPDATE main.shelves SET label = 'floor' WHERE id = 2"},
          {cached, top, "'floor'"}}},
        {"a trigger that writes to the file",
         {{runs,
           "CREATE TEMP TABLE notes(x); CREATE TEMP TRIGGER copy AFTER INSERT ON notes "
           "BEGIN UPDATE shelves SET label = new.x WHERE id = 1; END"},
          {cached, top, "'top'", peer},
          {runs, "INSERT INTO notes VALUES ('high')"},
          {cached, top, "'high'", peer}}}},
       on_sqlite());
}

TEST_CASE("attached databases are not cached") {
  tell({{"a table",
         {{runs, "ATTACH ':memory:' AS shed; CREATE TABLE shed.tools AS SELECT 1 AS n"},
          {bypassed, "SELECT n FROM tools JOIN jars", "1"},
          {cached, top, "'top'"}}},
        {"a view that opens no table",
         {{runs, "ATTACH ':memory:' AS shed; CREATE VIEW shed.v AS SELECT 1 AS n"},
          {bypassed, "SELECT n FROM v", "1"}}},
        {"a view that SQLite compiles without a trace of its database",
         {{runs,
           "ATTACH ':memory:' AS shed; CREATE VIEW shed.v AS SELECT value FROM json_each('[1]')"},
          {gives, "SELECT value FROM v", "1"},
          {runs, "DROP VIEW v; CREATE VIEW shed.v AS SELECT value FROM json_each('[2]')"},
          {gives, "SELECT value FROM v", "2"}}}},
       on_sqlite());
}

TEST_CASE("a write to the file under another schema name is seen") {
  pantry p{GENERATE(from_range(on_sqlite()))};
  INFO(p.is);
  p.play({cached, top, "'top'"});
  const larder::session other{p.db};
  other.execute("ATTACH ? AS twin", path_of(p));
  other.execute("UPDATE twin.shelves SET label = 'high' WHERE id = 1");
  p.play({cached, top, "'high'"});
}

TEST_CASE("SQLite's own tables and virtual tables are not cached, but json_each is") {
  tell({{"each of them",
         {{runs, "CREATE TABLE t(id INTEGER PRIMARY KEY AUTOINCREMENT); INSERT INTO t VALUES (4)"},
          {bypassed, "SELECT seq FROM sqlite_sequence", "4"},
          {bypassed, "SELECT count(*) FROM sqlite_master", "4"},
          {bypassed, "SELECT * FROM pragma_user_version", "1"},
          {cached, "SELECT label FROM shelves JOIN json_each('[1]') j ON shelves.id = value",
           "'top'"},
          {runs, relabel},
          {cached, "SELECT label FROM shelves JOIN json_each('[1]') j ON shelves.id = value",
           "'high'"}}}},
       on_sqlite());
}

TEST_CASE("a pragma that changes answers changes the key, and not the counters") {
  const char* const like = "SELECT count(*) FROM shelves WHERE label LIKE 'TOP'";
  const char* const all = "SELECT label FROM shelves";
  tell({{"case_sensitive_like",
         {{cached, like, "1", peer},
          {cached, like, "1"},
          {runs, "PRAGMA case_sensitive_like = ON"},
          {gives, like, "0"},
          {kept, like, "1", peer}}},
        {"reverse_unordered_selects",
         {{cached, all, "'top'; 'low'", peer},
          {runs, "PRAGMA reverse_unordered_selects = ON"},
          {cached, all, "'low'; 'top'"},
          {runs, relabel, "", peer},
          {cached, all, "'low'; 'high'"},
          {cached, all, "'high'; 'low'", peer}}}},
       on_sqlite());
}

TEST_CASE("nothing is cached while a connection locks the file for itself") {
  const std::string pragma = GENERATE("PRAGMA", "EXPLAIN QUERY PLAN PRAGMA");
  pantry p{GENERATE(from_range(on_sqlite()))};
  INFO(p.is << "; " << pragma);
  p.play({cached, top, "'top'"});
  p.self.execute(pragma + " locking_mode = EXCLUSIVE");
  p.self.execute("UPDATE shelves SET label = 'first' WHERE id = 1");
  check_bypassed(p.self, top, "'first'", "to itself");
  p.self.execute(relabel);
  check_bypassed(p.self, top, "'high'");
  p.self.execute("PRAGMA locking_mode = NORMAL");
  p.play({cached, top, "'high'"});
  p.play({cached, top, "'high'", peer});
}

TEST_CASE("a WAL index of another version, or in the middle of a commit, is not trusted") {
  larder::sql::sqlite::wal_index index{};
  index.first.version = 3007000;
  index.first.initialised = 1;
  CHECK(index.is_sound());
  SECTION("another version") {
    ++index.first.version;
  }
  SECTION("one copy of the header is ahead") {
    ++index.second.commits;
  }
  CHECK_FALSE(index.is_sound());
}

TEST_CASE("a date function is cached unless it reads the clock or the time zone") {
  pantry p{GENERATE(from_range(on_sqlite()))};
  INFO(p.is);
  const char* const recent = "SELECT date(label) > '2020' FROM shelves WHERE id = 1";
  p.self.execute("UPDATE shelves SET label = '1999-12-31'");
  p.play({cached, recent, "0"});
  p.self.execute("UPDATE shelves SET label = 'NOW'");
  check_bypassed(p.self, recent, "1", "clock");
  check_bypassed(p.self, "SELECT date() > '2020'", "1", "clock");
  check_bypassed(p.self, "SELECT date('2001-06-15', 'localtime') > '2001'", "1", "time zone");
  for (const char* word : {"localtime", "UTC"}) {
    CHECK(p.self.run("SELECT date('2001-06-15', ?)", word).cache == larder::origin::bypass);
  }
}

}  // namespace bypasses
