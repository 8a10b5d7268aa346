// No user gets another's rows, from the cache or from a pooled connection.

#include "stage.hpp"

namespace postgresql::isolation {

TEST_CASE("settings that change an answer separate entries") {
  stage s{R"(CREATE SCHEMA other; CREATE TABLE other.t AS SELECT 1 AS id, 'z' AS v;
             CREATE TABLE w AS SELECT timestamptz '2020-01-01 00:00Z' AS at, 'é' AS e)"};
  const std::vector<std::array<const char*, 4>> cases{
      {"SET search_path = other", first_row, "a", "z"},
      {"SET TIME ZONE 'Asia/Tokyo'", "SELECT at FROM w", "2020-01-01 00:00:00+00",
       "2020-01-01 09:00:00+09"},
      {"SET client_encoding = LATIN1", "SELECT e FROM w", "é", "\xE9"}};
  for (const auto& [setting, sql, usual, changed] : cases) {
    INFO(setting);
    const larder::session own{s.db};
    CHECK(cached(own, sql) == usual);
    own.execute(setting);
    CHECK(cached(own, sql) == changed);
    CHECK(ask(s.db, sql) == std::string{usual} + " hit");
  }
}

TEST_CASE("roles have their own entries, and policies' tables are dependencies") {
  stage s{role("ann") + role("bob") + R"(
    GRANT SELECT ON t, u TO ann; ALTER TABLE t ENABLE ROW LEVEL SECURITY;
    CREATE POLICY p ON t USING (current_user = 'ann' AND id IN (SELECT t_id FROM u)))"};
  const char* all = "SELECT v FROM t ORDER BY id";
  CHECK(cached(s.db, all) == "a,b");
  const larder::database ann{shared_postgres().url(s.data.name(), "ann"), s.options()};
  CHECK(cached(ann, all) == "a");
  s.db.execute("UPDATE u SET t_id = 2");
  CHECK(cached(ann, all) == "b");

  const larder::session bob{s.db};
  bob.execute("SET ROLE bob");
  CHECK_THROWS_WITH(bob.run(all), Contains("permission denied"));
  s.data.outside("REVOKE SELECT ON t FROM ann");
  CHECK_THROWS_WITH(ann.run(all), Contains("permission denied"));
}

TEST_CASE("behind a view, its owner's policies decide whether a read is cached") {
  const bool reads_clock = GENERATE(true, false);
  stage s{role("ann") + R"(
    GRANT SELECT ON t, u TO ann; ALTER TABLE t ENABLE ROW LEVEL SECURITY;
    CREATE VIEW anns AS TABLE t; ALTER VIEW anns OWNER TO ann;
    CREATE POLICY p ON t USING (id IN (SELECT t_id FROM u))" +
          (reads_clock ? " AND now() IS NOT NULL)" : ")")};
  const auto read = [&] {
    s.db.run("SELECT v FROM anns");
    return ask(s.db, "SELECT v FROM anns");
  };
  CHECK(read() == (reads_clock ? "a bypass" : "a hit"));
  s.db.execute("UPDATE u SET t_id = 2");
  CHECK(read() == (reads_clock ? "b bypass" : "b hit"));
}

TEST_CASE("a policy that reads a setting bypasses the cache") {
  stage s{role("ann") + R"(GRANT SELECT ON t TO ann; ALTER TABLE t ENABLE ROW LEVEL SECURITY;
                           CREATE POLICY p ON t USING (id = current_setting('app.tenant')::int))"};
  const larder::session own{s.db};
  own.execute("SET ROLE ann; SET app.tenant = 1");
  CHECK(ask(own, "SELECT v FROM t") == "a bypass");
  own.execute("SET app.tenant = 2");
  CHECK(ask(own, "SELECT v FROM t") == "b bypass");
}

TEST_CASE("state left on a pooled connection stays with the thread that set it") {
  const bool in_function = GENERATE(false, true);
  stage s{role("ann") + (in_function ? R"(CREATE FUNCTION log_in() RETURNS void LANGUAGE plpgsql AS
                                            $$ BEGIN SET app.tenant = 'mine'; END $$)"
                                     : "")};
  const char* tenant = "SELECT coalesce(current_setting('app.tenant', true), '') = 'mine'";
  std::vector<std::array<const char*, 3>> cases{
      {"SET app.tenant = 'mine'", tenant, "RESET app.tenant"},
      {"SELECT set_config('app.tenant', 'mine', false)", tenant, "RESET ALL"},
      {"BEGIN; SET ROLE ann; COMMIT", "SELECT current_user = 'ann' AND random() < 2", "RESET ROLE"},
      {"SET statement_timeout = '1h'", "SELECT current_setting('statement_timeout') = '1h'",
       "DISCARD ALL"},
      {"CREATE TEMP TABLE t(id int)", "SELECT count(*) = 0 AND random() < 2 FROM t",
       "DROP TABLE t"},
      {"SELECT pg_advisory_lock(7)",
       "SELECT count(*) = 1 FROM pg_locks WHERE objid = 7 AND pid = pg_backend_pid()",
       "SELECT pg_advisory_unlock(7)"}};
  if (in_function) cases = {{"SELECT log_in()", tenant, "RESET app.tenant"}};
  const larder::database db = s.open({.pool_size = 2});
  CHECK(cached(db, first_row) == "a");
  for (const auto& [set, is_set, unset] : cases) {
    INFO(set);
    db.run(set);
    CHECK(on_another_thread(db, is_set) == "0 bypass");
    CHECK(ask(db, is_set) == "1 bypass");
    db.run(unset);
    CHECK(ask(db, first_row) == "a hit");
  }
  db.run("SELECT set_config(?, ?, false)", "app.other", "mine");
  CHECK(on_another_thread(db, "SELECT current_setting('app.other', true) = 'mine' IS TRUE") ==
        "0 bypass");
}

TEST_CASE("a writer is not told values that it may not select") {
  stage s{role("ann") + "GRANT UPDATE ON u TO ann"};
  const larder::database ann{shared_postgres().url(s.data.name(), "ann"), s.options()};
  CHECK(cached(s.db, "SELECT n FROM u WHERE id = 9") == "none");
  ann.execute("UPDATE u SET n = 0");
  CHECK(ask(s.db, "SELECT n FROM u WHERE id = 9") == "none miss");  // So it was a mass write.
}

TEST_CASE("the pool follows when the server's defaults change") {
  stage s;
  const char* noon = "SELECT timestamptz '2020-01-01 12:00Z'";
  CHECK(cached(s.db, noon) == "2020-01-01 12:00:00+00");
  s.data.run("ALTER DATABASE " + s.data.name() + " SET timezone = 'Asia/Tokyo'");
  const larder::session opened_later{s.db};
  CHECK(cached(opened_later, noon) == "2020-01-01 21:00:00+09");
  CHECK(cached(s.db, "SELECT timestamptz '2020-01-01 13:00Z'") == "2020-01-01 22:00:00+09");
}

}  // namespace postgresql::isolation
