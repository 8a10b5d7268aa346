#include "stage.hpp"

#include <soci/postgresql/soci-postgresql.h>

#include <cmath>
#include <limits>

namespace postgresql::types {

TEST_CASE("every type comes back as it went in, from the server and from memcached") {
  stage s{"CREATE TYPE mood AS ENUM ('sad', 'so so')"};
  const larder::database other = s.open();
  const std::vector<std::pair<std::string, std::string>> cases{
      {"numeric", "123456789012345678901234567890.000000000000000000010"},
      {"numeric", "NaN"},
      {"numeric", "-Infinity"},
      {"timestamptz", "2020-02-29 01:02:03.456789+00"},
      {"timestamptz", "infinity"},
      {"interval", "1 year -2 days +00:00:00.5"},
      {"uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
      {"jsonb", R"({"a": [1.10, null, "é"]})"},
      {"text[]", R"({"a,b",NULL,"\\"})"},
      {"int8[]", "{{1,2},{3,9223372036854775807}}"},
      {"mood", "so so"},
      {"int8", "-9223372036854775808"}};
  for (const auto& [type, text] : cases) {
    INFO(type);
    CHECK(ask(s.db, "SELECT ?::" + type, text) == text + " miss");
    CHECK(ask(other, "SELECT ?::" + type, text) == text + " hit");
  }
  CHECK(s.db.run("SELECT 'sad'::mood").rows.front().columns()[0].declared_type == "mood");
}

TEST_CASE("doubles, bytes and time points keep every bit") {
  stage s{"CREATE TABLE x(id int PRIMARY KEY, d float8, b bytea, at timestamptz, naive timestamp)"};
  const larder::session own{s.db};
  own.execute("SET TIME ZONE 'Asia/Kolkata'; SET bytea_output = escape");
  larder::blob bytes;
  for (int byte = 0; byte < 256; ++byte) bytes.push_back(static_cast<std::byte>(byte));
  using time = std::chrono::sys_time<std::chrono::microseconds>;
  const time when{1'600'000'000'123'456us};
  using limits = std::numeric_limits<double>;
  int id = 0;
  for (const double number : {0.1 + 0.2, -0.0, limits::denorm_min(), limits::max(),
                              limits::infinity(), -limits::infinity(), limits::quiet_NaN()}) {
    own.execute("INSERT INTO x VALUES (?, ?, ?, ?, ?)", ++id, number, bytes, when, when);
    for (const larder::sql_runner* reader : std::array<const larder::sql_runner*, 2>{&own, &s.db}) {
      const auto [d, b, at, naive] = reader
                                         ->query<std::tuple<double, larder::blob, time, time>>(
                                             "SELECT d, b, at, naive FROM x WHERE id = ?", id)
                                         .one();
      CHECK((std::isnan(number) ? std::isnan(d)
                                : larder::value::of_real(d) == larder::value::of_real(number)));
      CHECK((b == bytes && at == when && naive == when));
    }
  }
  CHECK_THROWS_AS(s.db.execute("UPDATE t SET v = ?", std::string{"a\0b", 3}),
                  larder::conversion_error);
  CHECK(ask(s.db, first_row) == "a miss");
}

TEST_CASE("an argument keeps its own type where the inferred one would not do") {
  stage s;
  const auto check_all = [&](const auto& read) {
    CHECK(read("SELECT count(*) FROM t WHERE id > ?", 1.5) == "1");
    CHECK(read("SELECT v FROM t WHERE id = ?", 5'000'000'000) == "none");
    CHECK(read("SELECT length(?)", larder::blob(3)) == "3");
    CHECK(read("SELECT count(*) FROM t WHERE v = ?", 7) == "0");
    CHECK(read("SELECT count(*) FROM t WHERE :id IS NULL OR id = :id", 1) == "1");
    CHECK(read("SELECT count(*) FROM t WHERE :id IS NULL OR id = :id", std::optional<int>{}) ==
          "2");
    CHECK(read("SELECT v FROM t WHERE v LIKE concat(?, '%') LIMIT?", "b", 1) == "b");
  };
  // First in a transaction, which a guess that the server refuses must not abort.
  s.db.transact([&] {
    check_all([&](const auto&... request) {
      const std::string got = ask(s.db, request...);
      return got.substr(0, got.find(' '));
    });
  });
  check_all([&](const auto&... request) { return cached(s.db, request...); });
  CHECK(s.db.run("SELECT ?", 7).rows.front()[0] == larder::value::of_integer(7));
  CHECK(ask(s.db, "SELECT ? + ?", 1, 2) == "3 bypass");
}

TEST_CASE("a statement takes up to 65,535 parameters") {
  stage s;
  // From 7,499 on, their description is longer than libpq may take.
  const int count = GENERATE(498, 7498, 7499, 65'535);
  std::string among = "id IN (?";
  larder::parameters ids;
  ids.add(2);
  for (int more = 1; more < count; ++more) {
    among += ", ?";
    ids.add(-more);
  }
  const std::string select = "SELECT v FROM t WHERE " + among;
  CHECK(cached(s.db, select + ")", ids) == "b");
  s.db.transact(
      [&] { CHECK(s.db.execute("UPDATE t SET v = 'c' WHERE " + among + ")", ids) == 1); });
  CHECK(cached(s.db, select + ")", ids) == "c");
  CHECK_THROWS_WITH(s.db.run(select + ") AND missing", ids), Contains("missing"));
  if (count == 65'535) CHECK_THROWS_WITH(s.db.run(select + ", ?)", ids.add(0)), Contains("65535"));
}

TEST_CASE("errors are SOCI's, and what cannot be run is refused") {
  stage s;
  try {
    s.db.execute("INSERT INTO t VALUES (?, 'x')", 1);
    FAIL("the key is taken");
  } catch (const soci::postgresql_soci_error& problem) {
    CHECK(problem.sqlstate() == "23505");
  }
  CHECK_THROWS_AS(s.db.execute("COPY t FROM STDIN"), larder::usage_error);
  CHECK_THROWS_WITH(s.db.run("SELECT $70000"), Contains("70000"));
  s.db.execute("VACUUM t; CREATE INDEX CONCURRENTLY ON t (v)");
  CHECK(cached(s.db, first_row) == "a");
}

TEST_CASE("a connection's prepared statements stay few") {
  stage s;
  const larder::session own{s.db};
  own.execute("BEGIN");
  for (int i = 0; i < 700; ++i) own.run("SELECT " + std::to_string(i));
  CHECK(own.query<int>("SELECT count(*) FROM pg_prepared_statements").one() < 550);
}

}  // namespace postgresql::types
