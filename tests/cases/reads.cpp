// A select depends on every table that it reads, however it names them.

#include "support/story.hpp"

namespace reads {

using namespace support;
using enum step::kind;

story reads_jars(const char* name, const char* select, const char* before, const char* write,
                 const char* after) {
  return {name, {{cached, select, before}, {runs, write}, {cached, select, after}}};
}

TEST_CASE("a write reaches a select wherever the table is in it") {
  const char* const refill = "UPDATE jars SET grams = 400";
  const char* const move = "UPDATE jars SET shelf_id = 2";
  const char* const add = "INSERT INTO jars VALUES (2, 2, 90)";
  tell({reads_jars("on the far side of an outer join",
                   "SELECT grams FROM shelves s LEFT JOIN jars ON shelf_id = s.id WHERE s.id = 1",
                   "250", refill, "400"),
        reads_jars("in the select list",
                   "SELECT (SELECT count(*) FROM jars WHERE shelf_id = s.id) FROM shelves s "
                   "WHERE id = 2",
                   "0", add, "1"),
        reads_jars("inside CASE",
                   "SELECT CASE WHEN EXISTS (SELECT 1 FROM jars) THEN 'stocked' ELSE 'bare' END "
                   "FROM shelves WHERE id = 1",
                   "'stocked'", "DELETE FROM jars WHERE id = 1", "'bare'"),
        reads_jars("only in ORDER BY",
                   "SELECT label FROM shelves s "
                   "ORDER BY (SELECT count(*) FROM jars WHERE shelf_id = s.id)",
                   "'low'; 'top'", move, "'top'; 'low'"),
        reads_jars("two subqueries down, behind an alias",
                   "SELECT label FROM shelves WHERE id = (SELECT max(a.id) FROM shelves a "
                   "WHERE EXISTS (SELECT 1 FROM jars shelves WHERE shelves.shelf_id = a.id))",
                   "'top'", move, "'low'"),
        reads_jars("after EXCEPT", "SELECT id FROM shelves EXCEPT SELECT shelf_id FROM jars", "2",
                   move, "1"),
        reads_jars("after INTERSECT", "SELECT id FROM shelves INTERSECT SELECT shelf_id FROM jars",
                   "1", move, "2"),
        reads_jars("after UNION",
                   "SELECT id FROM shelves WHERE id = 1 UNION SELECT grams FROM jars ORDER BY 1",
                   "1; 250", refill, "1; 400"),
        reads_jars("in a CTE that has another table's name",
                   "WITH shelves(id) AS (SELECT grams FROM jars) "
                   "SELECT id FROM shelves UNION ALL SELECT 300 ORDER BY 1",
                   "250; 300", refill, "300; 400"),
        reads_jars("in a join's condition",
                   "SELECT there.label FROM shelves here JOIN shelves there "
                   "ON there.id IN (SELECT shelf_id FROM jars) WHERE here.id = 2",
                   "'top'", move, "'low'"),
        reads_jars("joined by USING, with none of its columns named",
                   "SELECT label FROM shelves JOIN jars USING (id) ORDER BY label", "'top'", add,
                   "'low'; 'top'"),
        reads_jars("in a natural join that is only counted",
                   "SELECT count(*) FROM shelves NATURAL JOIN jars", "1", add, "2")},
       every_setup());
}

TEST_CASE("names do not mislead the cache") {
  tell({{"a dot inside quotes",
         {{defines, R"(CREATE TABLE "jars.spare"(id INTEGER))"},
          {cached, R"(SELECT id FROM "jars.spare")", ""},
          {runs, R"(INSERT INTO "jars.spare" VALUES (5))"},
          {cached, R"(SELECT id FROM "jars.spare")", "5"}}},
        {"letters outside ASCII, and a space",
         {{defines, R"(CREATE TABLE "κελάρι 棚"(id INTEGER))"},
          {cached, R"(SELECT id FROM "κελάρι 棚")", ""},
          {runs, R"(INSERT INTO "κελάρι 棚" VALUES (5))"},
          {cached, R"(SELECT id FROM "κελάρι 棚")", "5"}}},
        {"an alias on the table that is written",
         {{cached, "SELECT label FROM shelves WHERE id = 2", "'low'"},
          {runs, "UPDATE shelves AS jars SET label = 'floor' WHERE jars.id = 2"},
          {cached, "SELECT label FROM shelves WHERE id = 2", "'floor'"}}},
        {"a column that starts with a keyword",
         {{defines, "CREATE TABLE visits(deleted_on INTEGER, insert_count INTEGER)"},
          {cached, "SELECT label FROM shelves WHERE id = 2", "'low'"},
          {cached, "SELECT deleted_on, insert_count FROM shelves, visits", ""},
          {kept, "SELECT label FROM shelves WHERE id = 2", "'low'"}}},
        {"a table that was missing when it was first asked for",
         {{fails, "SELECT id FROM tins", "tins"},
          {defines, "CREATE TABLE tins(id INTEGER)"},
          {cached, "SELECT id FROM tins", ""},
          {runs, "INSERT INTO tins VALUES (5)"},
          {cached, "SELECT id FROM tins", "5"}}},
        {"a view that is dropped, and made again over another table",
         {{runs, "CREATE VIEW stock AS SELECT count(*) AS n FROM shelves"},
          {cached, "SELECT n FROM stock", "2"},
          {runs, "DROP VIEW stock"},
          {fails, "SELECT n FROM stock", "stock"},
          {runs, "CREATE VIEW stock AS SELECT grams AS n FROM jars"},
          {cached, "SELECT n FROM stock", "250"},
          {runs, "UPDATE jars SET grams = 400"},
          {cached, "SELECT n FROM stock", "400"}}},
        {"a colon and an apostrophe in a comment",
         {{cached, "SELECT label /* the cook's :note? */ FROM shelves WHERE id = 2", "'low'"}}}},
       every_setup());
}

}  // namespace reads
