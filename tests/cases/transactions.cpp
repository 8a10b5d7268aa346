// Only what was committed reaches the cache, and all of it does.

#include "support/story.hpp"

namespace transactions {

using namespace support;
using enum step::kind;
using enum step::actor;

constexpr const char* label = "SELECT label FROM shelves WHERE id = 1";
constexpr const char* relabel = "UPDATE shelves SET label = 'high' WHERE id = 1";

TEST_CASE("a transaction shows in the cache when it commits, and not before") {
  tell({{"it is rolled back",
         {{runs, "BEGIN"},
          {runs, relabel},
          {bypassed, label, "'high'"},
          {cached, label, "'top'", peer},
          {runs, "ROLLBACK"},
          {cached, label, "'top'"}}},
        {"it goes back to a savepoint",
         {{cached, label, "'top'", peer},
          {runs, "BEGIN"},
          {runs, relabel},
          {runs, "SAVEPOINT tidy"},
          {runs, "DELETE FROM shelves"},
          {bypassed, label, ""},
          {runs, "ROLLBACK TO tidy"},
          {bypassed, label, "'high'"},
          {runs, "COMMIT"},
          {cached, label, "'high'", peer}}},
        {"other statements follow its write",
         {{cached, label, "'top'"},
          {runs, "BEGIN"},
          {runs, relabel},
          {bypassed, "SELECT grams FROM jars", "250"},
          {runs, "COMMIT"},
          {cached, label, "'high'"}}},
        {"it first writes a table that has nothing cached",
         {{cached, label, "'top'"},
          {runs, "BEGIN"},
          {runs, "DELETE FROM jars WHERE id = 404"},
          {runs, "DELETE FROM jars WHERE id = 1"},
          {runs, relabel},
          {runs, "COMMIT"},
          {cached, label, "'high'"}}},
        {"its COMMIT fails",
         {{defines,
           "CREATE TABLE hooks(shelf_id INTEGER REFERENCES shelves DEFERRABLE INITIALLY DEFERRED)"},
          {runs, "BEGIN"},
          {runs, "INSERT INTO hooks VALUES (404)"},
          {bypassed, "SELECT shelf_id FROM hooks", "404"},
          {fails, "COMMIT", "foreign key"},
          {runs, "ROLLBACK"},
          {cached, "SELECT shelf_id FROM hooks", ""},
          {runs, "INSERT INTO hooks VALUES (2)"},
          {cached, "SELECT shelf_id FROM hooks", "2"}}}},
       every_setup());
}

TEST_CASE("on SQLite, a savepoint outside a transaction commits when it is released") {
  tell({{"RELEASE",
         {{runs, "SAVEPOINT alone"},
          {runs, relabel},
          {cached, label, "'top'", peer},
          {runs, "RELEASE alone"},
          {cached, label, "'high'", peer}}}},
       on_sqlite());
}

TEST_CASE("what an old snapshot reads is never stored, then or at its commit") {
  // With a rollback journal nobody can commit while a snapshot is open.
  const setup chosen =
      GENERATE(filter([](setup each) { return each.database != engine::sqlite_journal; },
                      from_range(every_setup())));
  INFO(chosen);
  pantry p{chosen};
  p.self.execute(chosen.is_sqlite() ? "BEGIN" : "BEGIN ISOLATION LEVEL REPEATABLE READ");
  for (const step& next : {step{bypassed, label, "'top'"},
                           {runs, relabel, "", peer},
                           {bypassed, label, "'top'"},
                           {cached, label, "'high'", peer},
                           {bypassed, label, "'top'"},
                           {runs, "COMMIT"},
                           {cached, label, "'high'"},
                           {kept, label, "'high'", peer}}) {
    p.play(next);
  }
}

TEST_CASE("a rollback on one database does not undo the invalidation of another") {
  const setup chosen = GENERATE(from_range(every_setup()));
  INFO(chosen);
  pantry first{chosen};
  pantry second{chosen};
  check_cached(second.db, label, "'top'");
  first.db.execute("BEGIN");
  first.db.execute(relabel);
  second.db.execute("BEGIN");
  second.db.execute(relabel);
  second.db.execute("COMMIT");
  first.db.execute("ROLLBACK");
  check_cached(second.db, label, "'high'");
  check_cached(first.db, label, "'top'");
}

TEST_CASE("a thousand reads in one transaction are all right, and none is stored") {
  pantry p{GENERATE(from_range(every_setup()))};
  INFO(p.is);
  const auto scaled = [&](int n) {
    return p.self.query<int>("SELECT grams * " + std::to_string(n) + " FROM jars").one();
  };
  int wrong = 0;
  p.self.execute("BEGIN");
  for (int n = 0; n < 1000; ++n) wrong += scaled(n) != 250 * n ? 1 : 0;
  p.self.execute("COMMIT");
  CHECK(wrong == 0);
  CHECK(p.selects() == 1000);
  CHECK(scaled(999) == 249'750);
  CHECK(p.selects() == 1);
}

}  // namespace transactions
