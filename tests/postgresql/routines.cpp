// Functions and procedures, whose effects on a connection larder must tell from their code.

#include "stage.hpp"

#include <soci/soci.h>

#include <future>
#include <thread>

namespace postgresql::routines {

TEST_CASE("a setting whose name is computed never reaches another thread") {
  const std::vector<std::array<const char*, 2>> cases{
      {"", "SELECT set_config('app.' || 'tenant', 'mine', false)"},
      {"", "DO $$ BEGIN EXECUTE 'SE' || 'T app.ten' || 'ant = mine'; END $$"},
      {"", "DO $$ BEGIN EXECUTE 'SET LOCAL work_mem = 100; SET app.' || 'tenant = mine'; END $$"},
      {"ALTER TABLE t ALTER v SET DEFAULT set_config('app.tenant', 'mine', false)",
       "UPDATE t SET v = DEFAULT"},
      {"CREATE FUNCTION put(k text) RETURNS text RETURN set_config('app.' || k, 'mine', false)",
       "SELECT put('tenant')"},
      {R"(CREATE FUNCTION put(k text) RETURNS text RETURN set_config('app.' || k, 'mine', false);
          CREATE FUNCTION log_in() RETURNS text LANGUAGE sql AS $$ SELECT put('tenant') $$)",
       "SELECT log_in()"},
      {R"(CREATE FUNCTION put() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN EXECUTE format('SET app.%I = mine', NEW.v); RETURN NEW; END $$;
          CREATE TRIGGER put BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION put())",
       "UPDATE t SET v = 'tenant'"}};
  const char* is_set = "SELECT current_setting('app.ten' || 'ant', true) = 'mine' IS TRUE";
  for (const auto& [definitions, set] : cases) {
    stage s{definitions};
    for (const std::size_t pool_size : {1U, 2U}) {
      INFO(set << ", with a pool of " << pool_size);
      const larder::database db = s.open({.pool_size = pool_size});
      db.run(set);
      CHECK(ask(db, is_set) == "1 bypass");
      CHECK(on_another_thread(db, is_set) == "0 bypass");
      if (pool_size > 1) CHECK(ask(db, is_set) == "1 bypass");
      CHECK(cached(db, "SELECT n FROM u") == "10");
    }
  }
}

TEST_CASE("code that names its settings, or sets them for a transaction, costs no connection") {
  stage s{R"(CREATE FUNCTION put(k text) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
               PERFORM set_config('app.' || lower(k), 'mine', true);
               EXECUTE format('UPDATE %I SET n = 1', 'u'); END $$;
             CREATE FUNCTION not_called(anything text) RETURNS void LANGUAGE plpgsql AS $$
               BEGIN EXECUTE anything; END $$)"};
  const larder::database db = s.open({.pool_size = 1});
  const std::string before = ask(db, "SELECT pg_backend_pid()");
  db.run("SELECT put('tenant')");
  CHECK(on_another_thread(db, "SELECT pg_backend_pid()") == before);
}

TEST_CASE("each commit inside a procedure is seen by the next read") {
  const std::string first_step = GENERATE("NULL", "PERFORM pg_advisory_unlock_all()");
  INFO(first_step);
  stage s{"CREATE PROCEDURE in_steps() LANGUAGE plpgsql AS $$ BEGIN " + first_step + R"(;
               UPDATE t SET v = 'y'; COMMIT; PERFORM pg_advisory_xact_lock(5);
               UPDATE t SET v = 'z'; COMMIT; PERFORM pg_advisory_xact_lock(6); END $$)"};
  const bool shared = GENERATE(true, false);
  // This staleness hides what the journal would tell, and leaves only what the writer does.
  const larder::database writer{s.data.url(), shared ? s.options({.max_staleness = 1h})
                                                     : larder::options{.max_staleness = 1h}};
  CHECK(cached(writer, first_row) == "a");
  CHECK(cached(s.db, first_row) == "a");
  soci::session gate = s.plain();
  gate << "SELECT pg_advisory_lock(5), pg_advisory_lock(6)";
  auto calling = std::async(std::launch::async, [&] { writer.execute("CALL in_steps()"); });
  for (const std::string value : {"y", "z"}) {
    REQUIRE(eventually([&] { return s.data.run(first_row) == value; }));
    CHECK(ask(writer, first_row) == value + " bypass");
    if (shared) CHECK(ask(s.db, first_row) == value + " bypass");
    gate << "SELECT pg_advisory_unlock(" << (value == "y" ? 5 : 6) << ")";
  }
  calling.get();
  CHECK(fences(s) == "0");
  CHECK(cached(writer, first_row) == "z");
}

TEST_CASE("a procedure that fails after a commit leaves no fence") {
  stage s;
  CHECK(cached(s.db, first_row) == "a");
  CHECK_THROWS_WITH(s.db.execute("DO $$ BEGIN UPDATE t SET v = 'z'; COMMIT; RAISE 'late'; END $$"),
                    Contains("late"));
  CHECK(fences(s) == "0");
  CHECK(cached(s.db, first_row) == "z");
}

TEST_CASE("what a held cursor writes during the commit is seen by the next read") {
  stage s{
      "CREATE FUNCTION writes() RETURNS int LANGUAGE sql AS "
      "'UPDATE u SET n = n + 1 RETURNING n'"};
  const larder::database db = s.open({.max_staleness = 1h});
  const larder::session own{db};
  const char* declare = "DECLARE c CURSOR WITH HOLD FOR SELECT writes()";
  CHECK(cached(db, "SELECT n FROM u") == "10");
  own.execute(GENERATE(false, true) ? declare : std::string{"BEGIN;"} + declare + "; COMMIT");
  CHECK(cached(db, "SELECT n FROM u") == "11");

  own.execute("BEGIN READ ONLY; DECLARE d CURSOR WITH HOLD FOR SELECT 1; COMMIT");
  CHECK(ask(db, "SELECT n FROM u") == "11 hit");
}

TEST_CASE("a setting is noticed however its code is written") {
  const char* set = GENERATE("SELECT with_comments()", "SELECT by_call()",
                             "SET /* why */ app.tenant = 'mine'", R"(SET "app"."tenant" = 'mine')",
                             "BEGIN; SET LOCAL app.tenant = 'mine'; SET app.tenant = 'mine'; END");
  INFO(set);
  stage s{R"(CREATE FUNCTION with_comments() RETURNS void LANGUAGE plpgsql AS $$ BEGIN
               -- Switch tenant.
               SET app.tenant = 'mine'; END $$;)" +
          std::string{std::string_view{set} != "SELECT by_call()" ? "" : R"(
             DROP FUNCTION with_comments;
             CREATE FUNCTION by_call() RETURNS text LANGUAGE sql AS $$
               SELECT set_config( -- The tenant.
                 'app.tenant', 'mine', false) $$)"}};
  const char* is_set = "SELECT current_setting('app.tenant', true) = 'mine' IS TRUE";
  s.db.run(set);
  CHECK(on_another_thread(s.db, is_set) == "0 bypass");
  CHECK(ask(s.db, is_set) == "1 bypass");
}

TEST_CASE("a function that changes the search path, however new, leaves no wrong entry") {
  stage s{"CREATE SCHEMA other; CREATE TABLE other.t AS SELECT 1 AS id, 'z' AS v"};
  const larder::session own{s.db};
  CHECK(cached(own, first_row) == "a");
  s.data.run(R"(CREATE FUNCTION use_other() RETURNS void LANGUAGE plpgsql AS $$ BEGIN
                  /* Switch. */ SET search_path = other; END $$)");
  if (GENERATE(true, false)) std::this_thread::sleep_for(500ms);
  own.run("SELECT use_other()");
  std::this_thread::sleep_for(500ms);
  own.run(first_row);
  CHECK(cached(own, first_row) == "z");
  CHECK(cached(s.db, first_row) == "a");
}

TEST_CASE("SET LOCAL leaves a pooled connection as it was") {
  stage s{R"(CREATE POLICY p ON t USING (v = current_setting('app.tenant', true));
             CREATE FUNCTION stateful() RETURNS void LANGUAGE sql AS 'SET work_mem = 100')"};
  const larder::database db = s.open({.pool_size = 1, .busy_timeout = 100ms});
  db.transact([&] {
    db.execute("SET LOCAL app.tenant = 'mine'");
    db.run(first_row);
  });
  CHECK(on_another_thread(db, "SELECT current_setting('app.tenant') = 'mine'") == "0 bypass");
  db.execute("SET app.tenant = 'mine'");
  CHECK_THROWS_AS(on_another_thread(db, "SELECT random()"), larder::pool_timeout);
}

TEST_CASE("a procedure that commits runs once") {
  stage s{R"(CREATE SEQUENCE runs;
             CREATE PROCEDURE job() LANGUAGE plpgsql AS $$ BEGIN
               PERFORM pg_advisory_lock(7), nextval('runs'); COMMIT; PERFORM pg_advisory_unlock(7);
             END $$;
             CREATE PROCEDURE nightly() LANGUAGE plpgsql AS $$ BEGIN CALL job(); END $$)"};
  s.db.execute(GENERATE("CALL job()", "CALL nightly()", "DO $$ BEGIN CALL job(); END $$"));
  CHECK(s.data.run("SELECT last_value FROM runs") == "1");
  CHECK(s.data.run("SELECT pg_try_advisory_lock(7)") == "t");
}

TEST_CASE("what a function does out of the triggers' sight is seen by the next read") {
  const std::string body =
      GENERATE("RESET ALL; UPDATE u SET n = n + 1",
               "DECLARE c CURSOR WITH HOLD FOR SELECT writes()", "ALTER TYPE mood ADD VALUE 'b'");
  INFO(body);
  stage s{R"(CREATE TYPE mood AS ENUM ('a');
             CREATE FUNCTION writes() RETURNS int LANGUAGE sql AS 'UPDATE u SET n = n + 1 RETURNING n';
             CREATE FUNCTION acts() RETURNS void LANGUAGE sql AS $$)" +
          body + "$$"};
  const larder::database db = s.open({.max_staleness = 1h});
  const larder::session own{db};
  const char* sum = "SELECT n + cardinality(enum_range(NULL::mood)) FROM u";
  CHECK(cached(db, sum) == "11");
  own.run("SELECT acts()");
  CHECK(cached(db, sum) == "12");
}

}  // namespace postgresql::routines
