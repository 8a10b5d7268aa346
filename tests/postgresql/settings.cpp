// Which settings keep a pooled connection with its thread, and which must not.

#include "stage.hpp"
#include "support/postgres_trace.hpp"

#include <soci/soci.h>

namespace postgresql::settings {

constexpr const char* which_connection = "SELECT pg_backend_pid()";

TEST_CASE("a setting stays with its thread whatever its name, and whatever set it") {
  const std::vector<std::array<const char*, 2>> cases{
      {"SET app.org_path = 'mine'", "current_setting('app.org_path', true) = 'mine'"},
      {"SELECT set_limit(0.9)", "show_limit() > 0.8"},
      {"UPDATE pg_settings SET setting = '77MB' WHERE name = 'work_mem'",
       "current_setting('work_mem') = '77MB'"},
      {"SELECT set_config('work' || '_mem', '77MB', false)",
       "current_setting('work_mem') = '77MB'"}};
  stage s{"CREATE EXTENSION pg_trgm"};
  for (const auto& [set, test] : cases) {
    INFO(set);
    const larder::database db = s.open();
    const std::string is_set = std::string{"SELECT ("} + test + ") IS TRUE";
    db.run(set);
    CHECK(on_another_thread(db, is_set.c_str()) == "0 bypass");
    CHECK(ask(db, is_set) == "1 bypass");
  }
}

TEST_CASE("a connection goes back to the pool when nothing of its own is left on it") {
  postgres_server server;
  stage s{R"(CREATE EXTENSION pg_trgm; CREATE EXTENSION pgcrypto;
             CREATE FUNCTION roomy() RETURNS void LANGUAGE sql AS 'SET work_mem = 100; RESET work_mem';
             CREATE FUNCTION logs() RETURNS event_trigger LANGUAGE plpgsql AS $$
               DECLARE anything text := 'SELECT 1'; BEGIN EXECUTE anything; END $$;
             CREATE EVENT TRIGGER logs ON ddl_command_end EXECUTE FUNCTION logs())",
          server};
  const larder::database db = s.open({.pool_size = 1, .busy_timeout = 100ms});
  const std::string first = ask(db, which_connection);
  for (const char* script : {
           "BEGIN; SELECT set_config('pg_trgm.similarity_threshold', '0.5', true), 'a' % 'b'; END",
           "SET plpgsql.check_asserts = off; UPDATE t SET v = v; RESET plpgsql.check_asserts",
           "BEGIN; SET LOCAL app.tenant = 1; SELECT set_config('app.tenant', '2', true); END",
           "BEGIN; SET app.other = 1; RESET app.other; END",
           "SELECT roomy()",
           "UPDATE t SET v = crypt(v, gen_salt('des'))",
       }) {
    INFO(script);
    db.run(script);
    CHECK(on_another_thread(db, which_connection) == first);
  }

  s.data.run("ALTER SYSTEM SET work_mem = '8MB'");
  s.data.run("SELECT pg_reload_conf()");
  s.data.outside("CREATE TABLE unrelated()");
  REQUIRE(
      eventually([&] { return ask(db, "SELECT current_setting('work_mem')") == "8MB bypass"; }));
  db.run("SELECT roomy()");
  CHECK(on_another_thread(db, which_connection) == first);
}

TEST_CASE("what on_connect sets is part of every connection, and reaches no other thread undone") {
  stage s;
  const auto set_up = [](soci::session& each) {
    each << "SET work_mem = '9MB'; SET app.site = 'x'";
  };
  const larder::database db = s.open({.on_connect = set_up});
  CHECK(cached(s.db, first_row) == "a");
  CHECK(ask(db, first_row) == "a hit");
  db.execute(GENERATE("RESET work_mem", "RESET app.site", "RESET ALL"));
  CHECK(
      on_another_thread(db, "SELECT current_setting('work_mem') || current_setting('app.site')") ==
      "9MBx bypass");
}

TEST_CASE("a routine that names a superuser's setting does not stop other roles") {
  stage s{role("ann") + R"(GRANT ALL ON t TO ann;
    CREATE FUNCTION unused() RETURNS text LANGUAGE sql AS $$
      SET log_statement = 'all'; SELECT current_setting('primary_conninfo') $$)"};
  const larder::database ann{shared_postgres().url(s.data.name(), "ann"), s.options()};
  ann.execute("SET lock_timeout = '5s'");
  CHECK(ann.execute("UPDATE t SET v = 'z'") == 2);
  CHECK(cached(ann, first_row) == "z");
}

TEST_CASE("SET in a transaction does not take its snapshot") {
  stage s;
  const larder::session own{s.db};
  own.execute("BEGIN");
  own.execute(GENERATE("SET lock_timeout = '5s'", "SET app.tenant = 1", "SET TIME ZONE 'UTC'"));
  own.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
  s.data.run("UPDATE t SET v = 'z'");
  CHECK(ask(own, first_row) == "z bypass");
}

TEST_CASE("routines that a write cannot reach cost it no round trip") {
  stage s{R"(CREATE EXTENSION pg_trgm; CREATE EXTENSION "uuid-ossp";
             ALTER TABLE t ADD token uuid DEFAULT uuid_generate_v4();
             CREATE FUNCTION log_in() RETURNS void LANGUAGE sql AS 'SET app.tenant = 1')"};
  postgres_trace trace;
  const larder::database db =
      s.open({.on_connect = [&](soci::session& each) { trace.follow(each); }});
  for (int id = 3; id < 6; ++id) {
    trace.round_trips();
    db.execute("INSERT INTO t VALUES (?)", id);
  }
  CHECK(trace.round_trips() == 2);
}

}  // namespace postgresql::settings
