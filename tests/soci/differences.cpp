// Where the native backends lose something in silence, and this one does not. Each case also shows
// the native behaviour, so that the list in the manual stays true.

#include "compare.hpp"

#include <catch2/catch.hpp>

#include <cmath>

namespace differences {

using namespace differential;
using Catch::Contains;
using soci::into;
using soci::use;

struct both : shop {
  using shop::shop;

  larder::database db = open();
  soci::session native{data().url()};
  soci::session sql{larder::backend(db), ""};
};

const support::setup sqlite{support::engine::sqlite_wal, support::store::in_process};

TEST_CASE("a SQLite value that does not fit its variable is an error") {
  both on{sqlite};
  const std::string code = "SELECT code FROM item WHERE id = 1";
  CHECK(one<int>(on.native, code) == 705032704);
  CHECK_THROWS_WITH(one<int>(on.sql, code),
                    Contains("code holds '5000000000', which does not fit an int"));
  CHECK_THROWS_AS(one<short>(on.sql, "SELECT 32768"), larder::conversion_error);
  CHECK_THROWS_AS(one<long long>(on.sql, "SELECT 1e30"), larder::conversion_error);

  const std::string name = "SELECT name FROM item WHERE id = 1";
  CHECK(one<int>(on.native, name) == 0);
  CHECK_THROWS_AS(one<int>(on.sql, name), larder::conversion_error);
  CHECK_THROWS_AS(one<double>(on.sql, name), larder::conversion_error);
}

TEST_CASE("a SQLite value arrives whole") {
  both on{sqlite};
  CHECK(one<std::string>(on.native, "SELECT 0.1 + 0.2") == "0.3");
  CHECK(one<std::string>(on.sql, "SELECT 0.1 + 0.2") == "0.30000000000000004");
  CHECK(one<std::tm>(on.native, "SELECT '2020-01-02T03:04:05Z'").tm_hour == 0);
  CHECK(one<std::tm>(on.sql, "SELECT '2020-01-02T03:04:05Z'").tm_hour == 3);

  on.sql << "CREATE TABLE wide (a INTEGER, b INTEGER, c INTEGER, d INTEGER)";
  on.sql << "INSERT INTO wide VALUES (1, 1, 1, 1), (5000000000, 2.5, 'many', 2)";
  const std::string query = "SELECT * FROM wide ORDER BY a DESC";
  soci::row cut;
  on.native << query, into(cut);
  CHECK(cut.get<int>("a") == 705032704);
  soci::row whole;
  on.sql << query, into(whole);
  CHECK(whole.get<long long>("a") == 5'000'000'000);
  CHECK(whole.get<double>("b") == 2.5);
  CHECK(whole.get<std::string>("c") == "many");
  CHECK(whole.get<int>("d") == 2);

  std::vector<long long> all(2);
  on.native << "SELECT a FROM wide", into(all);
  CHECK(all == std::vector<long long>{1, 705032704});
  on.sql << "SELECT a FROM wide", into(all);
  CHECK(all == std::vector<long long>{1, 5'000'000'000});
}

TEST_CASE("no SQLite parameter turns into NULL") {
  both on{sqlite};
  const auto type_of = [](soci::session& sql, auto& variable) {
    std::string type;
    sql << "SELECT typeof(:x)", use(variable), into(type);
    return type;
  };
  soci::blob theirs{on.native};
  soci::blob ours{on.sql};
  CHECK(type_of(on.native, theirs) == "null");
  CHECK(type_of(on.sql, ours) == "blob");
  CHECK_THROWS_WITH(type_of(on.sql, theirs), Contains("made on another backend"));
  const double not_a_number = std::nan("");
  CHECK(type_of(on.native, not_a_number) == "null");
  CHECK_THROWS_WITH(type_of(on.sql, not_a_number), Contains("NaN"));
  CHECK(one<std::string>(on.native, "SELECT typeof(:forgotten)") == "null");
  CHECK_THROWS_WITH(one<std::string>(on.sql, "SELECT typeof(:forgotten)"),
                    Contains("takes 1 parameter(s), but has 0"));
}

TEST_CASE("each SQLite write runs exactly once") {
  both on{sqlite};
  on.sql << "CREATE TABLE log (at TIMESTAMP)";
  const auto rows_added = [&](const std::function<void(soci::session&)>& write) {
    std::vector<int> added;
    for (soci::session* sql : {&on.native, &on.sql}) {
      *sql << "DELETE FROM log";
      write(*sql);
      added.push_back(one<int>(*sql, "SELECT count(*) FROM log"));
    }
    return added;
  };
  CHECK(rows_added([](soci::session& sql) {
          soci::statement{(sql.prepare << "INSERT INTO log VALUES (1)")}.execute();
        }) == std::vector{0, 1});
  CHECK(rows_added([](soci::session& sql) {
          sql << "INSERT INTO log VALUES (1); INSERT INTO log VALUES (2)";
        }) == std::vector{1, 2});
  CHECK(rows_added([](soci::session& sql) {
          soci::row cells;
          sql << "INSERT INTO log VALUES (1) RETURNING at", into(cells);
        }) == std::vector{2, 1});
}

TEST_CASE("a SQLite select affects no rows") {
  both on{sqlite};
  const auto affected_by_select = [](soci::session& sql) {
    sql << "UPDATE item SET name = name";
    int id = 0;
    soci::statement select = (sql.prepare << "SELECT id FROM item WHERE id = 9", into(id));
    select.execute(true);
    return select.get_affected_rows();
  };
  CHECK(affected_by_select(on.native) == 5);
  CHECK(affected_by_select(on.sql) == 0);
}

TEST_CASE("wrapped strings and ranges of vectors work on each engine") {
  both on{GENERATE(from_range(setups()))};
  INFO(on.is);
  on.sql << "CREATE TABLE note(id INTEGER, name TEXT)";
  const soci::xml_type xml{"<a/>"};
  const soci::long_string text{std::string(100'000, 'x')};
  on.sql << "INSERT INTO note VALUES (1, :name)", use(xml);
  on.sql << "INSERT INTO note VALUES (2, :name)", use(text);
  CHECK(one<soci::xml_type>(on.sql, "SELECT name FROM note WHERE id = 1").value == xml.value);
  CHECK(one<soci::long_string>(on.sql, "SELECT name FROM note WHERE id = 2").value == text.value);

  std::vector<int> ids{1, 2, 3, 4};
  std::size_t end = 3;
  on.sql << "DELETE FROM item WHERE id = :id", use(ids, 1, end);
  ids.assign(6, 0);
  end = 5;
  on.sql << "SELECT id FROM item ORDER BY id", into(ids, 1, end);
  CHECK(ids == std::vector{0, 1, 4, 5, 0, 0});
  CHECK(end == 4);
}

TEST_CASE("a failed commit after RETURNING is an error on SQLite") {
  both on{sqlite};
  on.sql << "CREATE TABLE part (item INTEGER REFERENCES item DEFERRABLE INITIALLY DEFERRED)";
  on.sql << "PRAGMA foreign_keys = ON";
  on.native << "PRAGMA foreign_keys = ON";
  const std::string orphan = "INSERT INTO part VALUES (99) RETURNING item";
  CHECK(one<int>(on.native, orphan) == 99);
  CHECK_THROWS_WITH(one<int>(on.sql, orphan), Contains("FOREIGN KEY"));
  CHECK(one<int>(on.sql, "SELECT count(*) FROM part") == 0);
}

#ifdef LARDER_WITH_POSTGRESQL

const support::setup postgresql{support::engine::postgresql, support::store::in_process};

TEST_CASE("PostgreSQL gets each parameter and literal as it was given") {
  both on{postgresql};
  const auto echo = [](soci::session& sql, const char* type, const auto& variable) {
    std::string text;
    sql << "SELECT CAST(:x AS " << type << ")", use(variable), into(text);
    return text;
  };
  const std::string with_nul{"a\0b", 3};
  CHECK(echo(on.native, "text", with_nul) == "a");
  CHECK_THROWS_WITH(echo(on.sql, "text", with_nul), Contains("NUL"));
  CHECK(echo(on.native, "bytea", with_nul) == "\\x61");
  CHECK(echo(on.sql, "bytea", with_nul) == "\\x610062");
  for (const std::string malformed : {R"(\x0)", R"(\xzz)", R"(\400)", R"(a\b)"}) {
    CHECK_THROWS(echo(on.native, "bytea", malformed));
    CHECK_THROWS_WITH(echo(on.sql, "bytea", malformed), Contains("neither the hex nor"));
  }
  CHECK(echo(on.native, "numeric", 0.1) == "0.10000000000000000555");
  CHECK(echo(on.sql, "numeric", 0.1) == "0.1");
  CHECK(one<std::string>(on.native, "SELECT $$a:b$$") == "a$1");
  CHECK(one<std::string>(on.sql, "SELECT $$a:b$$") == "a:b");
  CHECK(one<std::string>(on.sql, "SELECT (ARRAY[1, 2, 3])[1:2]") == "{1,2}");

  std::vector<int> stocks{100, 100};
  const auto count_after_bulk = [&](soci::session& sql) {
    soci::statement{(sql.prepare << "INSERT INTO item (stock) VALUES (:s)", use(stocks))}.execute();
    return one<int>(on.native, "SELECT count(*) FROM item WHERE stock = 100");
  };
  CHECK(count_after_bulk(on.native) == 1);
  CHECK(count_after_bulk(on.sql) == 3);
}

TEST_CASE("PostgreSQL's rarer values arrive") {
  both on{postgresql};
  const std::string ides = "SELECT timestamp '0044-03-15 BC'";
  CHECK(one<std::tm>(on.native, ides).tm_year + 1900 == 44);
  CHECK(one<std::tm>(on.sql, ides).tm_year + 1900 == -43);
  soci::row cells;
  CHECK_THROWS((on.native << "SELECT interval '1 day'", into(cells)));
  on.sql << "SELECT interval '1 day'", into(cells);
  CHECK(cells.get<std::string>(0) == "1 day");
}

TEST_CASE("a bytea is spelt in hex, whatever bytea_output says") {
  both on{postgresql};
  for (soci::session* sql : {&on.native, &on.sql}) *sql << "SET bytea_output = escape";
  CHECK(one<std::string>(on.native, "SELECT 'ab'::bytea") == "ab");
  CHECK(one<std::string>(on.sql, "SELECT 'ab'::bytea") == R"(\x6162)");
}

TEST_CASE("PostgreSQL checks only queries and writes when they are prepared") {
  both on{postgresql};
  CHECK_THROWS(soci::statement{(on.native.prepare << "CREATE TABEL t ()")});
  soci::statement later = (on.sql.prepare << "CREATE TABEL t ()");
  CHECK_THROWS_WITH(later.execute(true), Contains("syntax error"));
}

TEST_CASE("committing a failed PostgreSQL transaction is an error") {
  both on{postgresql};
  for (soci::session* sql : {&on.native, &on.sql}) {
    sql->begin();
    CHECK_THROWS(*sql << "SELECT 1 / 0");
    CHECK(sql->is_connected());
  }
  CHECK_THROWS_AS(on.native << "SELECT 1", soci::soci_error);
  CHECK_THROWS_AS(on.sql << "SELECT 1", larder::transaction_aborted);
  CHECK_NOTHROW(on.native.commit());
  CHECK_THROWS_AS(on.sql.commit(), larder::transaction_aborted);
  CHECK(one<int>(on.sql, "SELECT count(*) FROM item") == 5);
}

TEST_CASE("a lost PostgreSQL connection is replaced, unless it had a transaction") {
  both on{postgresql};
  const auto server_process = [&] { return one<int>(on.sql, "SELECT pg_backend_pid()"); };
  const auto cut_off = [&] {
    const int old = server_process();
    on.native << "SELECT pg_terminate_backend(" << old << ", 30000)";
    return old;
  };
  const int first = cut_off();
  CHECK(server_process() != first);

  on.sql.begin();
  cut_off();
  CHECK_THROWS_AS(on.sql << "DELETE FROM item", soci::soci_error);
  on.sql.reconnect();
  CHECK(on.sql.is_connected());
  CHECK(one<int>(on.sql, "SELECT count(*) FROM item") == 5);
}

#endif

}  // namespace differences
