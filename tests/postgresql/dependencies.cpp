// What a statement reads and writes is the server's word, however the text hides it.

#include "stage.hpp"

namespace postgresql::dependencies {

TEST_CASE("a write is seen however it reaches its table") {
  stage s{R"(
    CREATE VIEW inner_view AS SELECT n FROM u; CREATE VIEW outer_view AS SELECT n FROM inner_view;
    CREATE TABLE poke(n int);
    CREATE FUNCTION add_one() RETURNS trigger LANGUAGE plpgsql AS
      $$ BEGIN EXECUTE 'UPDATE ' || 'u SET n = n + 1'; RETURN NULL; END $$;
    CREATE TRIGGER at_once AFTER INSERT ON poke FOR EACH ROW WHEN (NEW.n = 1) EXECUTE FUNCTION add_one();
    CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON poke INITIALLY DEFERRED
      FOR EACH ROW WHEN (NEW.n = 2) EXECUTE FUNCTION add_one();
    CREATE TABLE ruled(n int); CREATE RULE r AS ON INSERT TO ruled DO INSTEAD UPDATE u SET n = n + 1;
    CREATE FUNCTION writes() RETURNS int LANGUAGE sql AS 'UPDATE u SET n = n + 1 RETURNING n';
    CREATE PROCEDURE commits() LANGUAGE plpgsql AS $$ BEGIN UPDATE u SET n = n + 1; COMMIT; END $$)"};
  const larder::database other = s.open();
  int n = 10;
  for (const char* write : {
           "UPDATE outer_view SET n = n + 1",
           "INSERT INTO poke VALUES (1)",
           "INSERT INTO poke VALUES (2)",
           "BEGIN; INSERT INTO poke VALUES (2); COMMIT",
           "BEGIN; SAVEPOINT s; UPDATE u SET n = 0; ROLLBACK TO s; UPDATE u SET n = n + 1; END",
           "BEGIN; UPDATE t SET v = v; COMMIT AND CHAIN; UPDATE u SET n = n + 1; COMMIT",
           "BEGIN; UPDATE t SET v = v; RESET ALL; UPDATE u SET n = n + 1; COMMIT",
           "INSERT INTO ruled VALUES (1)",
           "SELECT writes()",
           "WITH w AS (UPDATE u SET n = n + 1 RETURNING n) SELECT n FROM w",
           "MERGE INTO u USING t ON t.id = u.t_id WHEN MATCHED THEN UPDATE SET n = n + 1",
           "DO $$ BEGIN UPDATE u SET n = n + 1; END $$",
           "CALL commits()",
           "PREPARE p(int) AS UPDATE u SET n = n + $1; EXECUTE p(1); DEALLOCATE ALL",
       }) {
    INFO(write);
    CHECK(cached(other, "SELECT n FROM outer_view") == std::to_string(n));
    CHECK(cached(other, "SELECT n FROM u WHERE id = 1") == std::to_string(n));
    s.db.run(write);
    CHECK(other.query<int>("SELECT n FROM u WHERE id = 1").one() == ++n);
  }
  CHECK(cached(other, "SELECT n FROM outer_view") == std::to_string(n));
}

TEST_CASE("cascades and TRUNCATE end the entries of what they reach, and no others") {
  stage s{R"(ALTER TABLE u ADD FOREIGN KEY (t_id) REFERENCES t ON DELETE CASCADE;
             CREATE TABLE apart AS SELECT 1 AS n)"};
  CHECK(cached(s.db, "SELECT n FROM u WHERE id = 1") == "10");
  CHECK(cached(s.db, "SELECT n FROM apart") == "1");
  s.db.execute(GENERATE("DELETE FROM t WHERE id = 1", "TRUNCATE t CASCADE"));
  CHECK(ask(s.db, "SELECT n FROM u WHERE id = 1") == "none miss");
  CHECK(ask(s.db, "SELECT n FROM apart") == "1 hit");
}

TEST_CASE("a large write is a mass write on every table, even past the rows that are reported") {
  stage s{"INSERT INTO t SELECT i, 'x' FROM generate_series(3, 5000) i"};
  CHECK(cached(s.db, "SELECT v FROM t WHERE id = 5000") == "x");
  CHECK(cached(s.db, "SELECT n FROM u WHERE id = 1") == "10");
  s.db.execute(
      "WITH w AS (UPDATE t SET v = 'z' RETURNING 1) UPDATE u SET n = (SELECT count(*) FROM w)");
  CHECK(ask(s.db, "SELECT v FROM t WHERE id = 5000") == "z miss");
  CHECK(ask(s.db, "SELECT n FROM u WHERE id = 1") == "5000 miss");
}

TEST_CASE("partitions are one table, with a counter for each row") {
  stage s{R"(CREATE TABLE p(id int PRIMARY KEY, v text) PARTITION BY RANGE (id);
             CREATE TABLE low PARTITION OF p FOR VALUES FROM (0) TO (10);
             CREATE TABLE high(v text, id int NOT NULL);
             ALTER TABLE p ATTACH PARTITION high FOR VALUES FROM (10) TO (20);
             INSERT INTO p VALUES (1, 'a'), (11, 'b'))"};
  const char* by_key = "SELECT v FROM p WHERE id = ?";
  CHECK(cached(s.db, by_key, 1) == "a");
  CHECK(cached(s.db, by_key, 11) == "b");
  s.db.execute("UPDATE high SET v = 'c'");
  CHECK(ask(s.db, by_key, 1) == "a hit");
  CHECK(ask(s.db, by_key, 11) == "c miss");

  CHECK(cached(s.db, "SELECT count(*) FROM high") == "1");
  s.db.execute("UPDATE p SET id = 12 WHERE id = 1");
  CHECK(ask(s.db, by_key, 1) == "none miss");
  CHECK(cached(s.db, "SELECT count(*) FROM high") == "2");
  s.data.outside("DELETE FROM p");
  CHECK(ask(s.db, "SELECT count(*) FROM high") == "0 miss");

  s.db.execute("CREATE TABLE late PARTITION OF p FOR VALUES FROM (20) TO (30)");
  CHECK_THAT(s.db.run(by_key, 1).reason, Contains("late") && Contains("larder install"));
}

TEST_CASE("tables that inherit depend on their whole family") {
  stage s{
      "CREATE TABLE aunt(w int); CREATE TABLE kid() INHERITS (t, aunt); INSERT INTO kid VALUES (3, "
      "'c', 1)"};
  CHECK(cached(s.db, "SELECT v FROM t WHERE id = 3") == "c");
  s.db.execute("UPDATE kid SET v = 'd'");
  CHECK(cached(s.db, "SELECT v FROM t WHERE id = 3") == "d");
  s.data.outside("DELETE FROM aunt");
  CHECK(cached(s.db, "SELECT v FROM t WHERE id = 3") == "none");
}

TEST_CASE("old values come from the server, for any key that has one spelling") {
  stage s{
      R"(CREATE TABLE k(id uuid PRIMARY KEY, gone int, name text UNIQUE); ALTER TABLE k DROP gone;
             INSERT INTO k VALUES ('aaaaaaaa-0000-0000-0000-000000000001', 'a "b", \c'),
                                  ('aaaaaaaa-0000-0000-0000-000000000002', ''))"};
  const char* by_name = "SELECT count(*) FROM k WHERE name = ?";
  const char* by_id = "SELECT name FROM k WHERE id = ?";
  const char* odd = R"(a "b", \c)";
  CHECK(cached(s.db, by_name, odd) == "1");
  CHECK(cached(s.db, by_name, "new") == "0");
  CHECK(cached(s.db, by_name, "") == "1");
  CHECK(cached(s.db, by_id, "aaaaaaaa-0000-0000-0000-000000000001") == odd);
  CHECK(cached(s.db, by_id, "AAAAAAAA000000000000000000000001") == odd);
  s.db.execute("UPDATE k SET name = 'new' WHERE name <> ''");
  CHECK(ask(s.db, by_name, odd) == "0 miss");
  CHECK(ask(s.db, by_name, "new") == "1 miss");
  CHECK(ask(s.db, by_name, "") == "1 hit");
  CHECK(ask(s.db, by_id, "aaaaaaaa-0000-0000-0000-000000000001") == "new miss");
  CHECK(ask(s.db, by_id, "AAAAAAAA000000000000000000000001") == "new miss");
  s.db.execute("DELETE FROM k WHERE name = ''");
  CHECK(ask(s.db, by_name, "") == "0 miss");
}

TEST_CASE("a parameter that another column's type pads does not name a counter") {
  stage s{
      "CREATE TABLE k(code char(5), name text UNIQUE, n int); INSERT INTO k VALUES ('ab', 'ab', "
      "1)"};
  const char* both = "SELECT n FROM k WHERE code = :x AND name = :x";
  CHECK(cached(s.db, both, "ab   ") == "1");
  s.db.execute("UPDATE k SET n = 2");
  CHECK(cached(s.db, both, "ab   ") == "2");
}

TEST_CASE("a change to a built-in text search configuration is a change to the schema") {
  stage s;
  const char* words = "SELECT to_tsvector('english', 'running')";
  CHECK(cached(s.db, words) == "'run':1");
  s.db.execute("ALTER TEXT SEARCH CONFIGURATION english ALTER MAPPING FOR asciiword WITH simple");
  CHECK(cached(s.db, words) == "'running':1");
}

TEST_CASE("what is not proven stable bypasses the cache, and says why") {
  stage s{R"(CREATE FUNCTION liar() RETURNS bigint IMMUTABLE LANGUAGE sql AS 'SELECT sum(n) FROM u';
             CREATE VIEW dice AS SELECT random() < 2 AS ok; CREATE VIEW nested AS TABLE dice;
             CREATE FUNCTION near(int, int) RETURNS bool LANGUAGE sql AS 'SELECT true';
             CREATE OPERATOR ~~~ (LEFTARG = int, RIGHTARG = int, FUNCTION = near);
             CREATE DOMAIN checked AS int CHECK (VALUE < liar()); CREATE DOMAIN derived AS checked;
             CREATE FUNCTION by_area(point, point) RETURNS bool LANGUAGE sql AS 'SELECT true';
             CREATE FUNCTION order_of(point, point) RETURNS int LANGUAGE sql AS 'SELECT 0';
             CREATE OPERATOR < (LEFTARG = point, RIGHTARG = point, FUNCTION = by_area);
             CREATE OPERATOR = (LEFTARG = point, RIGHTARG = point, FUNCTION = by_area);
             CREATE OPERATOR CLASS points DEFAULT FOR TYPE point USING btree
               AS OPERATOR 1 <, OPERATOR 3 =, FUNCTION 1 order_of(point, point);
             CREATE TYPE mood AS ENUM ('a');
             CREATE FUNCTION as_json(mood) RETURNS json LANGUAGE sql AS 'SELECT to_json(liar())';
             CREATE CAST (mood AS json) WITH FUNCTION as_json;
             CREATE MATERIALIZED VIEW m AS TABLE u; CREATE SEQUENCE q;
             CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
             CREATE FOREIGN TABLE f(n text) SERVER files OPTIONS (filename 'PG_VERSION'))"};
  const std::vector<std::pair<const char*, const char*>> cases{
      {"SELECT v FROM t ORDER BY random()", "random(), which is volatile"},
      {"SELECT ok FROM nested", "random()"},
      {"SELECT now() FROM t", "now()"},
      {"SELECT CURRENT_DATE FROM t", "clock"},
      {"SELECT age(timestamp '2020-01-01')", "age()"},
      {"SELECT 'today'::date", "clock"},
      {"SELECT ('no' || 'w' || left(v, 0))::timestamptz FROM t", "may be 'now'"},
      {"SELECT v FROM t FOR UPDATE", "locks rows"},
      {"SELECT v FROM t TABLESAMPLE BERNOULLI (50)", "sample"},
      {"SELECT ctid FROM t", "system column"},
      {"SELECT liar()", "liar(), which may read tables"},
      {"SELECT id ~~~ 1 FROM t", "near()"},
      {"SELECT id::derived FROM t", "liar()"},
      {"SELECT id FROM t ORDER BY point(id, id)", "by_area()"},
      {"SELECT (point(id, id), id) < (point(1, 1), 1) FROM t", "by_area()"},
      {"SELECT to_json('a'::mood)", "to_json()"},
      {"SELECT * FROM xmltable('/a' PASSING ('<a>1</a>'::xml) COLUMNS n int PATH '.')", "document"},
      {"SELECT 't_pkey'::regclass::text", "catalog"},
      {"SELECT current_setting('work_mem')", "current_setting()"},
      {"SELECT count(*) FROM pg_class", "catalog"},
      {"SELECT n FROM m", "materialised view"},
      {"SELECT last_value FROM q", "sequence"},
      {"SELECT n FROM f", "foreign table"}};
  for (const auto& [sql, reason] : cases) {
    INFO(sql);
    s.db.run(sql);
    CHECK_THAT(s.db.run(sql).reason, Contains(reason));
    CHECK(s.selects() == 2);
  }
  CHECK_THAT(s.db.run("SELECT ?::date", "Today").reason, Contains("names a time"));
  const auto frozen = s.db.query<std::string>("SELECT 'now'::timestamptz");
  CHECK(frozen.one() != frozen.one());
}

TEST_CASE("common pure functions are cached") {
  stage s;
  CHECK(cached(s.db, "SELECT concat(v, '-', ?), format('%s!', id) FROM t WHERE id = 1", 5) ==
        "a-5/1!");
  CHECK(cached(s.db,
               "SELECT to_char(date_trunc('month', ?::timestamptz + interval '1 day'), 'MM-DD')",
               "2020-03-31") == "04-01");
  CHECK(cached(s.db, "SELECT json_agg(v ORDER BY id), sum(id)::text FROM t") == R"(["a", "b"]/3)");
  CHECK(cached(s.db, "SELECT rank() OVER (ORDER BY id), v || id FROM t WHERE v <> 'now'") ==
        "1/a1,2/b2");
  CHECK(cached(s.db, "SELECT to_jsonb(t) ? 'v' FROM t WHERE id = ?", 1) == "1");
  CHECK(s.selects() == 5);
}

TEST_CASE("a subscription's target is not cached") {
  stage s;
  CHECK(cached(s.db, first_row) == "a");
  // As CREATE SUBSCRIPTION leaves it, with no second server to wait for.
  s.data.outside(
      "INSERT INTO pg_subscription_rel VALUES (1, 't'::regclass, 'r'); CREATE TABLE x()");
  CHECK_THAT(s.db.run(first_row).reason, Contains("subscription"));
  s.data.run("DELETE FROM pg_subscription_rel");
}

TEST_CASE("explain names the namespaces, also inside a transaction") {
  stage s;
  s.db.transact([&] {
    s.db.execute("UPDATE u SET n = 0");
    const larder::explanation write = s.db.explain("DELETE FROM t WHERE id = ?");
    CHECK(write.writes);
    CHECK(write.bumps.front() == "t:Objects");
  });
  CHECK(s.db.explain(first_row).lives_in == "t:Object");
}

}  // namespace postgresql::dependencies
