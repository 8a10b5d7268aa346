// A write invalidates all that it changes, whoever makes it and however it ends.

#include "support/story.hpp"

namespace writes {

using namespace support;
using enum step::kind;
using enum step::actor;

constexpr const char* label = "SELECT label FROM shelves WHERE id = 1";
constexpr const char* grams = "SELECT grams FROM jars";
constexpr const char* hooks = "SELECT shelf_id FROM hooks";
constexpr const char* relabel = "UPDATE shelves SET label = 'high' WHERE id = 1";

TEST_CASE("every form of write is noticed") {
  const char* const low = "SELECT id FROM shelves WHERE label = 'low' ORDER BY id";
  tell(
      {{"the actions of a foreign key",
        {{defines,
          "CREATE TABLE hooks(shelf_id INTEGER REFERENCES shelves ON UPDATE CASCADE "
          "ON DELETE SET NULL); INSERT INTO hooks VALUES (2)"},
         {cached, hooks, "2"},
         {runs, "UPDATE shelves SET id = 9 WHERE id = 2"},
         {cached, hooks, "9"},
         {runs, "DELETE FROM shelves WHERE id = 9"},
         {cached, hooks, "NULL"}}},
       {"an insert that turns into an update",
        {{cached, label, "'top'"},
         {runs, "INSERT INTO shelves VALUES (1, '') ON CONFLICT (id) DO UPDATE SET label = 'high'"},
         {cached, label, "'high'"}}},
       {"a write that returns rows",
        {{cached, grams, "250"},
         {gives, "UPDATE jars SET grams = grams * 2 RETURNING grams", "500"},
         {gives, "UPDATE jars SET grams = grams * 2 RETURNING grams", "1000"},
         {cached, grams, "1000"}}},
       {"a row that was not in the result before",
        {{cached, low, "2"},
         {runs, "INSERT INTO shelves VALUES (3, 'low')"},
         {cached, low, "2; 3"},
         {runs, "UPDATE shelves SET label = 'low' WHERE id = 1"},
         {cached, low, "1; 2; 3"}}}},
      every_setup());
}

TEST_CASE("SQLite's own forms of write are noticed") {
  const char* const search = "SELECT rowid FROM recipes WHERE recipes MATCH 'plum'";
  tell({{"a trigger that writes another table",
         {{runs,
           "CREATE TRIGGER taste AFTER UPDATE ON shelves BEGIN "
           "UPDATE jars SET grams = grams - 5; END"},
          {cached, grams, "250"},
          {runs, relabel},
          {cached, grams, "245"}}},
        {"the delete inside a REPLACE, and its cascade",
         {{runs,
           "CREATE TABLE hooks(shelf_id REFERENCES shelves ON DELETE CASCADE);"
           "INSERT INTO hooks VALUES (1)"},
          {cached, hooks, "1"},
          {cached, label, "'top'"},
          {runs, "INSERT OR REPLACE INTO shelves VALUES (1, 'high')"},
          {cached, hooks, ""},
          {cached, label, "'high'"}}},
        {"a table without a rowid",
         {{runs, "CREATE TABLE spices(name TEXT PRIMARY KEY) WITHOUT ROWID"},
          {cached, "SELECT name FROM spices", ""},
          {runs, "INSERT INTO spices VALUES ('mace')"},
          {cached, "SELECT name FROM spices", "'mace'"}}},
        {"a full-text table, whose rows are kept under other names",
         {{runs, "CREATE VIRTUAL TABLE recipes USING fts5(body)"},
          {bypassed, search, ""},
          {runs, "INSERT INTO recipes VALUES ('plum jam')"},
          {bypassed, search, "1"}}},
        {"a statement that fails and keeps the rows before the failure",
         {{cached, "SELECT max(id) FROM shelves", "2"},
          {fails, "INSERT OR FAIL INTO shelves VALUES (7, 'new'), (2, 'twice')", "unique"},
          {cached, "SELECT max(id) FROM shelves", "7"}}},
        {"the id of the last insert",
         {{runs, "INSERT INTO shelves VALUES (7, '')"},
          {bypassed, "SELECT last_insert_rowid() FROM jars", "7"},
          {runs, "INSERT INTO shelves VALUES (8, '')"},
          {bypassed, "SELECT last_insert_rowid() FROM jars", "8"}}}},
       on_sqlite());
}

TEST_CASE("a write by anyone else is noticed") {
  tell({{"another program",
         {{cached, label, "'top'"}, {outside, relabel}, {cached, label, "'high'"}}},
        {"another program, between two commits of ours",
         {{cached, label, "'top'"},
          {runs, "UPDATE jars SET grams = 1"},
          {outside, relabel},
          {runs, "UPDATE jars SET grams = 2"},
          {cached, label, "'high'"}}},
        {"another program, around commits of ours that change nothing",
         {{cached, label, "'top'"},
          {runs, "DELETE FROM jars WHERE id = 404"},
          {outside, relabel},
          {runs, "DELETE FROM jars WHERE id = 404"},
          {cached, label, "'high'"}}},
        {"another program, which points a view at another table",
         {{runs, "CREATE VIEW stock AS SELECT count(*) AS n FROM shelves"},
          {cached, "SELECT n FROM stock", "2"},
          {outside, "DROP VIEW stock; CREATE VIEW stock AS SELECT grams AS n FROM jars"},
          {cached, "SELECT n FROM stock", "250"},
          {runs, "UPDATE jars SET grams = 400"},
          {cached, "SELECT n FROM stock", "400"}}}},
       every_setup());
}

TEST_CASE("a process that keeps running sees each write of another") {
  tell({{"of the same service",
         {{cached, label, "'top'"},
          {runs, relabel, "", peer},
          {cached, label, "'high'"},
          {runs, "DELETE FROM shelves", "", peer},
          {cached, label, ""}}}},
       every_setup());
}

}  // namespace writes
