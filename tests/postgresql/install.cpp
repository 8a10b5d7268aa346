#include "stage.hpp"

#include <fmt/core.h>
#include <soci/soci.h>

#include <future>

namespace postgresql::install {

constexpr const char* larder_objects = R"(
  SELECT count(*) FROM (SELECT tgname FROM pg_trigger UNION ALL SELECT proname FROM pg_proc
    UNION ALL SELECT relname FROM pg_class UNION ALL SELECT nspname FROM pg_namespace) AS o(name)
  WHERE name ~ '^larder')";

TEST_CASE("uninstall leaves nothing, and opening then names the command") {
  stage s;
  CHECK(cached(s.db, first_row) == "a");
  larder::uninstall(s.data.url());
  larder::uninstall(s.data.url());
  CHECK(s.data.run(larder_objects) == "0");
  CHECK_THROWS_WITH(s.open(), Contains("larder install"));

  s.data.outside("UPDATE t SET v = 'z'");
  CHECK(ask(s.db, first_row) == "z bypass");
  s.db.execute("UPDATE t SET v = 'y'");
  s.db.execute(larder::install_script());  // As a migration would.
  CHECK(cached(s.db, first_row) == "y");
}

TEST_CASE("installing again changes only what is missing") {
  stage s;
  CHECK(cached(s.db, first_row) == "a");
  larder::install(s.data.url());
  CHECK(s.db.status().engine == "postgresql");  // It takes a sample.
  CHECK(ask(s.db, first_row) == "a hit");

  s.db.execute("CREATE TABLE late(n int); ALTER TABLE t DISABLE TRIGGER larder_row");
  CHECK_THAT(s.db.run("SELECT n FROM late").reason, Contains("larder install"));
  CHECK_THAT(s.db.run(first_row).reason, Contains("larder install"));
  s.data.define("");
  CHECK(cached(s.db, "SELECT n FROM late") == "none");
  CHECK(cached(s.db, first_row) == "a");
}

TEST_CASE("owning tables is enough to install, and other roles' writes go on and are seen") {
  stage s{role("owner") + role("ann")};
  larder::uninstall(s.data.url());
  s.data.run(
      "GRANT CREATE ON SCHEMA public TO owner; ALTER TABLE t OWNER TO owner; GRANT ALL ON t TO "
      "ann; GRANT SELECT ON u TO owner");
  const std::string url = shared_postgres().url(s.data.name(), "owner");
  larder::install(url);
  const larder::database db{url, s.options()};
  CHECK(cached(db, first_row) == "a");
  CHECK_THAT(db.run("SELECT n FROM u").reason, Contains("as its owner"));

  s.data.outside(
      "SET ROLE ann; SET search_path = ''; BEGIN ISOLATION LEVEL SERIALIZABLE; UPDATE public.t SET "
      "v = 'z'; COMMIT");
  CHECK(cached(db, first_row) == "z");
  CHECK_THROWS_WITH(s.data.run("SET ROLE ann; DELETE FROM larder_journal"),
                    Contains("permission denied"));
  larder::uninstall(url);
  CHECK(s.data.run(larder_objects) == "0");
  s.data.run("REVOKE CREATE ON SCHEMA public FROM owner");
  CHECK_THROWS_WITH(larder::install(url), Contains("CREATE SCHEMA larder AUTHORIZATION owner"));
}

TEST_CASE("the triggers break no write and no migration") {
  const stage s{"CREATE TABLE p(id int PRIMARY KEY, v text) PARTITION BY LIST (id)"};
  s.data.run(R"(
    SET larder.writer = 'nonsense'; UPDATE t SET v = 'c'; RESET larder.writer;
    ALTER TABLE t ALTER v TYPE varchar; ALTER TABLE t RENAME v TO w; ALTER TABLE t DROP w, ADD v text;
    DELETE FROM t WHERE id = 2; ALTER TABLE p ATTACH PARTITION t FOR VALUES IN (1);
    CREATE PUBLICATION everything FOR ALL TABLES; UPDATE p SET v = 'z';
    SELECT larder.larder_compact(); DROP PUBLICATION everything; DROP TABLE u)");
  CHECK(s.data.run("SELECT v FROM t") == "z");
}

TEST_CASE("install waits for a busy table without holding the others") {
  const stage s;
  larder::uninstall(s.data.url());
  soci::session writer = s.plain();
  writer << "BEGIN; UPDATE u SET n = 0";
  auto installing = std::async(std::launch::async, [&] { larder::install(s.data.url()); });
  REQUIRE(s.someone_waits());
  writer << "UPDATE t SET v = 'z'; COMMIT";  // A deadlock, if install kept t.
  installing.get();
  CHECK(s.data.run("SELECT count(*) FROM pg_trigger WHERE tgname ~ '^larder'") == "4");
}

TEST_CASE("both forms of URL work, and no error shows a password") {
  stage s;
  const auto port = shared_postgres().port();
  for (const std::string& url :
       {fmt::format("postgres://postgres:p%40ss@127.0.0.1:{}/{}", port, s.data.name()),
        s.data.url() + " password='a b' options='-c work_mem=5MB'"}) {
    CHECK(cached(larder::database{url}, first_row) == "a");
  }
  for (const std::string& url :
       {s.data.url() + " password=a hunter2", s.data.url() + " password='hunter2",
        s.data.url() + " dbname=none password=hunter2",
        fmt::format("postgresql://u:hunter2%zz@127.0.0.1:{}/d", port),
        fmt::format("postgresql://u:hunter2@127.0.0.1:{}/d?bad=1", port)}) {
    CHECK_THROWS_WITH(larder::database{url}, !Contains("hunter2"));
    CHECK_THROWS_WITH(larder::install(url), !Contains("hunter2"));
  }
}

TEST_CASE("a role that cannot have its functions checked is told what to grant") {
  stage s{role("ann") + "GRANT SELECT ON t TO ann"};
  s.data.run("REVOKE TEMPORARY ON DATABASE " + s.data.name() + " FROM PUBLIC");
  const larder::database ann{shared_postgres().url(s.data.name(), "ann"), s.options()};
  CHECK_THAT(ann.run(first_row).reason, Contains("TEMPORARY"));
}

}  // namespace postgresql::install
