// Deferred triggers, which larder fires before the commit so as to learn what they write.

#include "stage.hpp"

namespace postgresql::deferred {

/// Inserting into `poke` runs `body` at the commit. The entries must sum to zero by then.
std::string schema_with(const std::string& body) {
  return R"(
    CREATE TABLE poke(n int);
    CREATE TABLE child(t_id int REFERENCES t INITIALLY DEFERRED);
    CREATE TABLE ranks(place int UNIQUE INITIALLY DEFERRED); INSERT INTO ranks VALUES (1);
    CREATE TABLE entries(amount int);
    CREATE FUNCTION demand_balance() RETURNS void LANGUAGE plpgsql AS $$ BEGIN
      IF (SELECT sum(amount) FROM entries) = 7 THEN RAISE SQLSTATE 'U0007'; END IF;
      IF (SELECT sum(amount) FROM entries) <> 0 THEN RAISE 'out of balance'; END IF; END $$;
    CREATE FUNCTION book(amount int) RETURNS void LANGUAGE sql
      AS 'INSERT INTO entries VALUES (amount)';
    CREATE FUNCTION balanced() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      PERFORM demand_balance(); RETURN NULL; END $$;
    CREATE CONSTRAINT TRIGGER balanced AFTER INSERT ON entries INITIALLY DEFERRED
      FOR EACH ROW EXECUTE FUNCTION balanced();
    CREATE FUNCTION poked() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN )" +
         body + R"(; UPDATE u SET n = n + 1; RETURN NULL; END $$;
    CREATE CONSTRAINT TRIGGER poked AFTER INSERT ON poke INITIALLY DEFERRED
      FOR EACH ROW EXECUTE FUNCTION poked())";
}

TEST_CASE("a deferred trigger may rely on deferred checks of its own writes") {
  const std::string body =
      GENERATE("INSERT INTO child VALUES (3); INSERT INTO t VALUES (3, 'c')",
               "INSERT INTO ranks VALUES (1); DELETE FROM ranks",
               "INSERT INTO entries VALUES (5); INSERT INTO entries VALUES (-5)",
               "INSERT INTO entries VALUES (7); INSERT INTO entries VALUES (-7)",
               "PERFORM book(5); PERFORM book(-5)");
  const char* write =
      GENERATE("INSERT INTO poke VALUES (1)", "BEGIN; INSERT INTO poke VALUES (1); COMMIT");
  INFO(body << ", by " << write);
  stage s{schema_with(body)};
  // This staleness hides what the journal would tell, and leaves only what the writer does.
  const larder::database writer = s.open({.max_staleness = 1h});
  CHECK(cached(writer, "SELECT n FROM u") == "10");
  CHECK(cached(s.db, "SELECT n FROM u") == "10");
  larder::session{writer}.execute(write);
  CHECK(ask(s.db, "SELECT n FROM u").starts_with("11 "));
  CHECK(cached(writer, "SELECT n FROM u") == "11");
  CHECK(fences(s) == "0");
}

TEST_CASE("a deferred trigger whose writes stay wrong fails the commit") {
  stage s{schema_with("INSERT INTO child VALUES (3)")};
  CHECK_THROWS_WITH(s.db.execute("INSERT INTO poke VALUES (1)"), Contains("child_t_id_fkey"));
  CHECK(cached(s.db, "SELECT n, (SELECT count(*) FROM poke) FROM u") == "10/0");
  CHECK(fences(s) == "0");
}

TEST_CASE("a deferred check that fails on the caller's own write leaves the cache alone") {
  stage s{schema_with("NULL")};
  CHECK(cached(s.db, first_row) == "a");
  CHECK_THROWS_WITH(s.db.execute("INSERT INTO child VALUES (3)"), Contains("child_t_id_fkey"));
  CHECK_THROWS_WITH(s.db.execute("INSERT INTO entries VALUES (5)"), Contains("out of balance"));
  s.db.execute("INSERT INTO poke VALUES (1)");
  s.selects();
  CHECK(ask(s.db, first_row) == "a hit");
  CHECK(s.selects() == 0);
}

}  // namespace postgresql::deferred
