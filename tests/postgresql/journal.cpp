// Other programs' writes, and commits that memcached did not hear of.

#include "stage.hpp"
#include "support/proxy.hpp"

#include <soci/soci.h>

#include <thread>

namespace postgresql::journal {

TEST_CASE("another program's write is seen within 100 ms, and ends only its table's entries") {
  stage s;
  const larder::database alone{s.data.url()};
  const auto page = [](const larder::database& db) {
    return db.remember(
        "page", [&] { return db.query<std::string>(first_row).maybe_one().value_or("none"); });
  };
  std::string now = "a";
  const std::vector<std::pair<const char*, const char*>> writes{
      {"UPDATE t SET v = 'x'", "x"},
      {"SET session_replication_role = replica; UPDATE t SET v = 'y'", "y"},
      {"TRUNCATE t", "none"},
      {"INSERT INTO t VALUES (1, 'z') ON CONFLICT DO NOTHING", "z"}};
  for (const auto& [write, next] : writes) {
    INFO(write);
    for (const larder::database* db : {&std::as_const(s.db), &alone}) {
      CHECK(page(*db) == now);
      CHECK(cached(*db, "SELECT n FROM u") == "10");
    }
    s.data.outside(write);
    now = next;
    CHECK(page(s.open()) == now);  // It has never seen the old sums.
    for (const larder::database* db : {&std::as_const(s.db), &alone}) {
      CHECK(page(*db) == now);
      CHECK(ask(*db, "SELECT n FROM u") == "10 hit");
    }
  }
}

TEST_CASE("a signature lasts for one transaction, and counts for one cache") {
  stage s;
  const larder::database other_cache{s.data.url()};
  CHECK(cached(other_cache, first_row) == "a");
  CHECK(cached(s.db, "SELECT v FROM t WHERE id = 2") == "b");
  s.db.execute("UPDATE t SET v = 'z' WHERE id = 1");
  std::this_thread::sleep_for(100ms);
  CHECK(ask(other_cache, first_row) == "z miss");
  CHECK(ask(s.db, "SELECT v FROM t WHERE id = 2") == "b hit");
  s.db.execute("BEGIN; UPDATE t SET v = 'y' WHERE id = 1; COMMIT");
  CHECK(s.db.query<std::string>("SHOW larder.writer").one().empty());
}

TEST_CASE("a write that commits late is seen, though later ones were counted first") {
  stage s;
  soci::session slow = s.plain();
  slow << "BEGIN; UPDATE t SET v = 'z' WHERE id = 1";
  s.data.outside("UPDATE t SET v = 'y' WHERE id = 2; SELECT larder.larder_compact()");
  CHECK(cached(s.db, first_row) == "a");
  slow << "COMMIT";
  std::this_thread::sleep_for(100ms);
  CHECK(cached(s.db, first_row) == "z");
}

TEST_CASE("a writer whose bumps are lost tells the journal instead") {
  stage s;
  const memcached_server cache;
  proxy way{cache.address()};
  const larder::database reader = s.open({.memcached = {cache.address()}, .cache_timeout = 10s});
  const larder::database writer = s.open({.memcached = {way.address()}, .cache_timeout = 10s});
  CHECK(cached(reader, first_row) == "a");
  CHECK(ask(writer, first_row) == "a hit");
  way.set_on("set ", proxy::mode::hang_up);
  writer.execute("UPDATE t SET v = 'z' WHERE id = 1");
  way.set(proxy::mode::pass);
  CHECK(writer.query<std::string>(first_row).one() == "z");
  std::this_thread::sleep_for(100ms);
  CHECK(cached(reader, first_row) == "z");
}

TEST_CASE("a writer that has not noticed a flush of memcached is seen by the next read") {
  stage s;
  const memcached_server cache;
  const larder::database reader = s.open({.memcached = {cache.address()}, .cache_timeout = 10s});
  const larder::database writer = s.open({.memcached = {cache.address()}, .cache_timeout = 10s});
  CHECK(cached(writer, first_row) == "a");
  cache.flush();
  REQUIRE(eventually([&] { return cached(reader, first_row) == "a"; }));
  writer.execute("UPDATE t SET v = 'z' WHERE id = 1");
  CHECK(reader.query<std::string>(first_row).one() == "z");
}

TEST_CASE("a journal that is emptied or cannot be read serves nothing old") {
  stage s;
  s.data.outside("UPDATE t SET v = v; UPDATE t SET v = v");
  CHECK(cached(s.db, first_row) == "a");
  s.data.outside("TRUNCATE larder.larder_journal; UPDATE t SET v = 'z'");
  CHECK(cached(s.db, first_row) == "z");
  s.data.run("ALTER TABLE larder.larder_journal RENAME TO lost");
  std::this_thread::sleep_for(100ms);
  CHECK_THAT(s.db.run(first_row).reason, Contains("journal cannot be read"));
}

TEST_CASE("writes made while the triggers were off are seen within a second") {
  stage s;
  CHECK(cached(s.db, first_row) == "a");
  s.data.outside(R"(ALTER TABLE t DISABLE TRIGGER USER; UPDATE t SET v = 'z';
                    ALTER TABLE t ENABLE ALWAYS TRIGGER larder_row, ENABLE ALWAYS TRIGGER larder_statement)");
  CHECK(cached(s.db, first_row) == "z");
}

TEST_CASE("a view that lives between two samples leaves no entry behind") {
  stage s;
  CHECK(cached(s.db, first_row) == "a");
  s.data.run("CREATE VIEW brief AS SELECT v FROM t WHERE id = 1");
  CHECK(s.db.query<std::string>("SELECT v FROM brief").one() == "a");
  s.data.outside("DROP VIEW brief");
  CHECK_THROWS(s.db.query<std::string>("SELECT v FROM brief").one());
}

TEST_CASE("the journal stays small, and compaction ends no entry") {
  stage s;
  const auto rows = [&] {
    return std::stoi(s.data.run("SELECT count(*) FROM larder.larder_journal"));
  };
  SECTION("with no reader") {
    soci::session writer = s.plain();
    writer << "DO $$ BEGIN FOR i IN 1..5000 LOOP UPDATE u SET n = i; COMMIT; END LOOP; END $$";
    CHECK(rows() < 2100);
  }
  SECTION("after one transaction of many statements") {
    CHECK(cached(s.db, first_row) == "a");
    s.data.outside("DO $$ BEGIN FOR i IN 1..3000 LOOP DELETE FROM u WHERE false; END LOOP; END $$");
    CHECK(cached(s.db, "SELECT n FROM u") == "10");
    CHECK(rows() < 10);
    std::this_thread::sleep_for(100ms);
    CHECK(ask(s.db, "SELECT n FROM u") == "10 hit");
    CHECK(ask(s.db, first_row) == "a hit");
  }
  SECTION("when caches come and go") {
    s.data.run(R"(INSERT INTO larder.larder_journal (relid, writer)
                  SELECT 't'::regclass, i FROM generate_series(1, 500) i; SELECT larder.larder_compact())");
    CHECK(rows() < 25);
    CHECK(s.data.run("SELECT sum(n) FROM larder.larder_journal WHERE relid = 't'::regclass") ==
          "500");
  }
}

TEST_CASE("max_staleness gives hits with no round trip, and still shows our own writes") {
  stage s;
  const larder::database lenient = s.open({.tables = {{"t", {.max_staleness = 1h}}}});
  CHECK(cached(lenient, first_row) == "a");
  CHECK(cached(lenient, "SELECT n FROM u") == "10");
  s.db.execute("UPDATE t SET v = 'y' WHERE id = 1; UPDATE u SET n = 11");
  s.data.outside("UPDATE t SET v = 'x' WHERE id = 1");
  const auto before = lenient.stats();
  CHECK(ask(lenient, first_row) ==
        "a hit");  // Either cache's or the journal's answer would end it.
  CHECK((lenient.stats() - before).round_trips == 0);
  CHECK(ask(lenient, "SELECT n FROM u") == "11 miss");
  lenient.execute("UPDATE t SET v = 'z' WHERE id = 1");
  CHECK(cached(lenient, first_row) == "z");

  const larder::database brief = s.open({.max_staleness = 150ms});
  CHECK(cached(brief, first_row) == "z");
  s.data.run("UPDATE t SET v = 'w'");
  std::this_thread::sleep_for(150ms);
  CHECK(cached(brief, first_row) == "w");
}

TEST_CASE("a shadow check does not count a write that is still within its 100 ms") {
  stage s;
  const larder::database db = s.open({.shadow_fraction = 1});
  soci::session writer = s.plain();
  for (int i = 0; i < 10; ++i) {
    db.run("SELECT n FROM u");
    db.run("SELECT n FROM u");
    writer << "UPDATE u SET n = n + 1";
    db.run("SELECT n FROM u");
  }
  CHECK(db.stats().shadow_checks > 0);
  CHECK(db.stats().shadow_mismatches == 0);
}

TEST_CASE("invalidate_table and invalidate_all reach other caches") {
  stage s;
  const larder::database other_cache{s.data.url()};
  const bool all = GENERATE(false, true);
  CHECK(cached(other_cache, first_row) == "a");
  CHECK(cached(s.db, first_row) == "a");
  all ? s.db.invalidate_all() : s.db.invalidate_table("t");
  std::this_thread::sleep_for(100ms);
  CHECK(ask(s.db, first_row) == "a miss");
  CHECK(ask(other_cache, first_row) == "a miss");
}

}  // namespace postgresql::journal
