#include "stage.hpp"
#include "support/proxy.hpp"

#include <fmt/core.h>

#include <fstream>
#include <future>

namespace postgresql::faults {

void drop_connections(const stage& s) {
  s.data.run(R"(SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                WHERE datname = current_database() AND pid <> pg_backend_pid())");
  REQUIRE(eventually([&] {
    return s.data.run(
               "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'larder' AND "
               "datname = current_database()") == "0";
  }));
}

TEST_CASE("the pool recovers from restarts, and a standby is not cached") {
  postgres_server server;
  stage s{"CREATE UNLOGGED TABLE scratch AS SELECT 1 AS n", server};
  CHECK(cached(s.db, "SELECT count(*) FROM scratch") == "1");
  server.restart();
  CHECK(s.db.execute("UPDATE t SET v = 'z' WHERE id = 1") == 1);
  s.data.outside("SELECT 1");
  CHECK(cached(s.db, first_row) == "z");
  CHECK(ask(s.db, "SELECT count(*) FROM scratch") == "1 miss");

  server.crash();
  CHECK_THROWS_AS(s.db.execute("UPDATE t SET v = 'y'"), soci::soci_error);
  server.start();
  s.data.outside("SELECT 1");
  CHECK(cached(s.db, "SELECT count(*) FROM scratch") == "0");  // No trigger saw it emptied.

  server.stop();
  std::ofstream{server.data_file("standby.signal")}.close();
  server.start();
  s.data.outside("SELECT 1");
  for (const larder::database& db : {s.db, s.open()}) {
    CHECK(ask(db, first_row) == "z bypass");
    CHECK_THAT(db.run(first_row).reason, Contains("standby"));
  }
}

TEST_CASE("another program's prepared transaction is seen though a crash came before its commit") {
  postgres_server server{{"max_prepared_transactions=1"}};
  stage s{"", server};
  s.data.run("BEGIN; UPDATE t SET v = 'z'; PREPARE TRANSACTION 'late'");
  server.crash();
  server.start();
  s.data.outside("SELECT 1");
  CHECK(cached(s.db, first_row) == "a");
  s.data.outside("COMMIT PREPARED 'late'");
  CHECK(cached(s.db, first_row) == "z");
}

TEST_CASE("a database that is made again under its name starts a new cache") {
  stage s;
  CHECK(cached(s.db, first_row) == "a");
  const std::string cluster = shared_postgres().connect_string();
  drop_connections(s);
  run_sql(cluster, fmt::format("CREATE DATABASE copied TEMPLATE {}", s.data.name()));
  s.db.execute("UPDATE t SET v = 'z'");
  CHECK(cached(s.db, first_row) == "z");
  run_sql(cluster, fmt::format("DROP DATABASE {} WITH (FORCE)", s.data.name()));
  run_sql(cluster, fmt::format("ALTER DATABASE copied RENAME TO {}", s.data.name()));
  s.data.outside("SELECT 1");
  CHECK(cached(s.db, first_row) == "a");
}

TEST_CASE("a connection that is lost in a transaction aborts it, once") {
  stage s;
  const auto interrupted = [&] {
    s.db.execute("UPDATE t SET v = 'z'");
    drop_connections(s);
  };
  CHECK_THROWS_AS(s.db.transact(interrupted), larder::transaction_aborted);
  CHECK(cached(s.db, first_row) == "a");

  const larder::session own{s.db};
  own.execute("SET search_path = nowhere");
  drop_connections(s);
  CHECK_THROWS_AS(own.run(first_row), larder::transaction_aborted);
  CHECK(cached(own, first_row) == "a");
}

TEST_CASE("a commit whose answer is lost has an error of its own, and the cache is right") {
  stage s;
  proxy way{fmt::format("127.0.0.1:{}", shared_postgres().port())};
  const larder::database writer{
      fmt::format("postgresql://postgres@{}/{}?sslmode=disable", way.address(), s.data.name()),
      s.options()};
  CHECK(cached(s.db, first_row) == "a");
  const bool arrives = GENERATE(true, false);
  const char* write = GENERATE("UPDATE t SET v = 'z'", "BEGIN; UPDATE t SET v = 'z'; COMMIT",
                               "UPDATE t SET v = 'z'; UPDATE u SET n = 0");
  way.set_on(std::string{"COMMIT\0", 7},
             arrives ? proxy::mode::hold_replies : proxy::mode::hang_up);
  auto cutting = std::async(std::launch::async, [&] {
    if (arrives && eventually([&] { return s.data.run(first_row) == "z"; }, 60))
      way.set(proxy::mode::hang_up);
  });
  CHECK_THROWS_AS(writer.execute(write), larder::commit_unknown);
  cutting.get();
  way.set(proxy::mode::pass);
  CHECK(eventually([&] { return cached(s.db, first_row) == (arrives ? "z" : "a"); }));
  CHECK(writer.execute("UPDATE u SET n = 1") == 1);
}

TEST_CASE("an aborted transaction never reports success") {
  stage s;
  const auto swallows_an_error = [&] {
    s.db.execute("UPDATE t SET v = 'z'");
    CHECK_THROWS(s.db.execute("SELECT 1 / 0"));
  };
  CHECK_THROWS_AS(s.db.transact(swallows_an_error), larder::transaction_aborted);
  s.db.execute("BEGIN");
  swallows_an_error();
  CHECK_THROWS_AS(s.db.execute("COMMIT"), larder::transaction_aborted);
  CHECK(cached(s.db, first_row) == "a");

  s.db.transact([&] {
    s.db.execute("UPDATE u SET n = 11");
    CHECK_THROWS_AS(s.db.transact(swallows_an_error), larder::transaction_aborted);
  });
  CHECK(cached(s.db, "SELECT v, n FROM t JOIN u ON t.id = t_id") == "a/11");
}

TEST_CASE("a forked child has its own connections, and leaves its parent's alone") {
  stage s;
  const auto backend = s.db.query<int>("SELECT pg_backend_pid()");
  const int parents = backend.one();
  CHECK(cached(s.db, first_row) == "a");
  process child{[&] {
    return backend.one() != parents && s.db.execute("UPDATE t SET v = 'z'") == 2 ? 0 : 1;
  }};
  CHECK(child.wait() == 0);
  CHECK(cached(s.db, first_row) == "z");
  CHECK(backend.one() == parents);
}

}  // namespace postgresql::faults
