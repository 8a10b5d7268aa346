// Commits through the same cache are seen by the next read, whatever becomes of the writer.

#include "stage.hpp"
#include "support/postgres_trace.hpp"

#include <soci/soci.h>

#include <csignal>
#include <future>

namespace postgresql::fence {

TEST_CASE("between a writer's bumps and its commit, its tables are read but not stored") {
  stage s;
  const bool shared = GENERATE(true, false);
  const larder::database writer{s.data.url(), shared ? s.options() : larder::options{}};
  const larder::database& reader = shared ? s.db : writer;
  CHECK(cached(reader, first_row) == "a");

  const larder::session own{writer};
  own.execute("BEGIN; UPDATE t SET v = 'z' WHERE id = 1");
  CHECK(ask(reader, first_row) == "a hit");
  CHECK(fences(s) == "0");
  soci::session gate = s.plain();
  gate << "SELECT pg_advisory_lock(5)";
  // A held cursor's query runs inside COMMIT, which so waits for the gate.
  own.execute("DECLARE c CURSOR WITH HOLD FOR SELECT pg_advisory_xact_lock(5)");
  auto committing = std::async(std::launch::async, [&] { own.execute("COMMIT"); });
  REQUIRE(s.someone_waits());

  CHECK(fences(s) == "1");
  CHECK(ask(reader, first_row) == "a bypass");
  CHECK(ask(reader, first_row) == "a bypass");
  CHECK(cached(reader, "SELECT n FROM u") == "10");
  gate.close();
  committing.get();
  CHECK(cached(reader, first_row) == "z");
  CHECK(fences(s) == "0");
}

TEST_CASE("a partition that is being detached is gone for the next read") {
  stage s{R"(CREATE TABLE p(n int) PARTITION BY LIST (n);
             CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1); INSERT INTO p VALUES (1))"};
  const larder::database db = s.open({.max_staleness = 1h});
  const char* count = "SELECT count(*) FROM p";
  CHECK(cached(db, count) == "1");
  soci::session older = s.plain();
  older << "BEGIN; SELECT count(*) FROM p";
  auto detaching = std::async(
      std::launch::async, [&] { db.execute("ALTER TABLE p DETACH PARTITION p1 CONCURRENTLY"); });
  CHECK(eventually([&] { return s.data.run(count) == "0"; }));
  CHECK(ask(db, count) == "0 bypass");
  older.close();
  detaching.get();
  CHECK(cached(db, count) == "0");
}

TEST_CASE("a select that calls random() is one round trip") {
  stage s;
  postgres_trace trace;
  const larder::database db{s.data.url(),
                            {.on_connect = [&](soci::session& each) { trace.follow(each); }}};
  const char* varying = "SELECT v FROM t WHERE id = 1 AND random() < 2";
  CHECK(ask(db, varying) == "a bypass");
  trace.round_trips();
  CHECK(ask(db, varying) == "a bypass");
  CHECK(trace.round_trips() == 1);
}

TEST_CASE("a writer that is killed before its commit leaves no fence and no wrong entry") {
  stage s;
  CHECK(cached(s.db, first_row) == "a");
  soci::session gate = s.plain();
  gate << "SELECT pg_advisory_lock(5)";
  process writer{[&] {
    s.db.execute(
        "BEGIN; UPDATE t SET v = 'z'; DECLARE c CURSOR WITH HOLD FOR SELECT "
        "pg_advisory_xact_lock(5); COMMIT");
    return 0;
  }};
  REQUIRE(s.someone_waits());
  writer.signal(SIGKILL);
  writer.wait();
  CHECK(ask(s.db, first_row) == "a bypass");
  gate << "SELECT pg_advisory_unlock(5)";  // The server finishes the commit of a client that has
                                           // gone.
  REQUIRE(eventually([&] { return fences(s) == "0"; }));
  CHECK(cached(s.db, first_row) == "z");
}

TEST_CASE("one lock covers any number of rows, and readers do not keep each other from storing") {
  stage s;
  s.db.transact([&] {
    s.db.execute("INSERT INTO u SELECT i, 1, 0 FROM generate_series(2, 20000) i");
    for (int id = 3; id < 20; ++id) s.db.execute("INSERT INTO t VALUES (?, 'x')", id);
  });
  soci::session probing = s.plain();
  probing << "SELECT pg_advisory_lock(1818325604, 'u'::regclass::oid::int)";
  CHECK(cached(s.db, "SELECT count(*) FROM u") == "20000");
}

TEST_CASE("a read that waits for TRUNCATE holds no fence that its commit needs") {
  stage s;
  CHECK(cached(s.db, "SELECT v FROM t WHERE id = ?", 2) == "b");
  const larder::session own{s.db};
  own.execute("BEGIN; TRUNCATE t");
  auto reading =
      std::async(std::launch::async, [&] { return ask(s.db, "SELECT v FROM t WHERE id = ?", 1); });
  REQUIRE(s.someone_waits());
  own.execute("COMMIT");
  CHECK(reading.get() == "none miss");
}

TEST_CASE("our own schema changes are seen by the next read in every process") {
  stage s{R"(CREATE VIEW w AS SELECT max(id) AS n FROM t;
             CREATE FUNCTION swap() RETURNS void LANGUAGE plpgsql AS
               $$ BEGIN CREATE OR REPLACE VIEW w AS SELECT max(n) AS n FROM u; END $$)"};
  const larder::database other = s.open();
  const auto seen = other.query<int>("SELECT n FROM w");
  CHECK(cached(other, "SELECT n FROM w") == "2");
  CHECK(seen.one() == 2);
  s.db.run(GENERATE("CREATE OR REPLACE VIEW w AS SELECT max(n) AS n FROM u", "SELECT swap()"));
  CHECK(seen.one() == 10);
  s.db.execute("UPDATE u SET n = 11");
  CHECK(seen.one() == 11);
  CHECK(cached(other, "SELECT n FROM w") == "11");

  s.db.execute("CREATE TABLE IF NOT EXISTS t(id int); CREATE TEMP TABLE x(n int); DROP TABLE x");
  CHECK(ask(other, "SELECT n FROM w") == "11 hit");
}

TEST_CASE("a writer that began under an older schema still ends the entries of the new") {
  stage s;
  const larder::session early{s.open()};
  early.execute("BEGIN; UPDATE u SET n = 0");
  s.db.execute("CREATE UNIQUE INDEX ON t (v)");
  CHECK(cached(s.db, "SELECT id FROM t WHERE v = 'z'") == "none");
  early.execute("UPDATE t SET v = 'z' WHERE id = 1; COMMIT");
  CHECK(s.db.query<int>("SELECT id FROM t WHERE v = 'z'").maybe_one() == 1);
}

TEST_CASE("a prepared select follows its table's new columns") {
  stage s;
  CHECK(cached(s.db, "SELECT * FROM u") == "1/1/10");
  s.db.set_caching(false);
  s.data.run("ALTER TABLE u ADD more int DEFAULT 5");
  CHECK(ask(s.db, "SELECT * FROM u") == "1/1/10/5 bypass");
}

TEST_CASE("a miss takes one round trip to the server, and a write two") {
  stage s;
  postgres_trace trace;
  const larder::database db =
      s.open({.on_connect = [&](soci::session& each) { trace.follow(each); }});
  const auto read = db.query<std::string>(first_row);
  for (const std::string next : {"x", "y", "z"}) {
    trace.round_trips();
    db.execute("UPDATE t SET v = ? WHERE id = 1", next);
    const std::size_t for_write = trace.round_trips();
    CHECK(read.one() == next);
    CHECK(read.one() == next);
    if (next != "z") continue;  // The first ones prepare.
    CHECK(for_write == 2);
    CHECK(trace.round_trips() == 1);
  }
}

}  // namespace postgresql::fence
