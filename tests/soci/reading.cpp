// Each way to read, on both backends.

#include "compare.hpp"

#include <catch2/catch.hpp>

namespace reading {

using namespace differential;
using soci::into;
using soci::use;

/// Reads a column's first four rows one by one, and again as a vector.
template <class T>
void read_as(soci::session& sql, transcript& saw, const std::string& column) {
  const std::string query = "SELECT " + column + " FROM item WHERE id < 5 ORDER BY id";
  for (const T& each : soci::rowset<T>{(sql.prepare << query)}) saw(column, each);
  std::vector<T> all(10);
  sql << query, into(all);
  saw(column, all);
}

TEST_CASE("into takes each type") {
  same_and_cached(GENERATE(from_range(setups())), [](soci::session& sql, transcript& saw) {
    read_as<short>(sql, saw, "stock");
    read_as<int>(sql, saw, "stock");
    read_as<long long>(sql, saw, "code");
    read_as<unsigned long long>(sql, saw, "code");
    read_as<double>(sql, saw, "price");
    read_as<double>(sql, saw, "stock");
    read_as<std::tm>(sql, saw, "added");
    for (const char* column : {"name", "stock", "code", "price", "price * 2", "added", "id > 1"}) {
      read_as<std::string>(sql, saw, column);
    }
    read_as<char>(sql, saw, "name");
    read_as<char>(sql, saw, "stock");
    read_as<int>(sql, saw, "id > 1");
    read_as<int>(sql, saw, "CAST(stock AS TEXT)");
    read_as<double>(sql, saw, "CAST(price AS TEXT)");
    read_as<std::tm>(sql, saw, "coalesce('2021-03-04', name)");
    read_as<std::tm>(sql, saw, "coalesce('05:06:07', name)");
    read_as<std::tm>(sql, saw, "coalesce('2021-03-04 05:06:07.89+02', name)");
  });
}

TEST_CASE("indicators and got_data tell NULL from no row") {
  same_and_cached(GENERATE(from_range(setups())), [](soci::session& sql, transcript& saw) {
    for (const int id : {1, 5, 6}) {
      std::string name = "untouched";
      soci::indicator state = soci::i_truncated;
      sql << "SELECT name FROM item WHERE id = :id", into(name, state), use(id);
      saw(name, state, sql.got_data());
    }
    std::vector<int> stocks(8, -1);
    std::vector<soci::indicator> states;
    sql << "SELECT stock FROM item ORDER BY id", into(stocks, states);
    saw(stocks, states, sql.got_data());
    sql << "SELECT stock FROM item WHERE id > 9", into(stocks, states);
    saw(stocks, states, sql.got_data());
    sql << "SELECT stock FROM item";
    saw(sql.got_data());
    saw.error_of([&] { one<int>(sql, "SELECT stock FROM item WHERE id = 5"); });
  });
}

TEST_CASE("use binds by position and by name") {
  const auto chosen = GENERATE(from_range(setups()));
  same_and_cached(chosen, [&](soci::session& sql, transcript& saw) {
    const int low = 2;
    const int high = 4;
    const auto ids = [&](const soci::details::prepare_temp_type& query) {
      const soci::rowset<int> found{query};
      saw(std::vector<int>{found.begin(), found.end()});
    };
    const auto where = [&](const char* condition) {
      return sql.prepare << "SELECT id FROM item WHERE " << condition << " ORDER BY id";
    };
    ids((where("id >= :a AND id < :b"), use(low), use(high)));
    ids((where("id >= :a AND id < :b"), use(high), use(low)));
    ids((where("id >= :a AND id < :b"), use(high, "b"), use(low, "a")));
    ids((where("id IN (:ab, :a + 1, :ab + 3)"), use(low, "a"), use(low, "ab")));
    ids((where("id >= :2 AND id < :1"), use(low), use(high)));
    ids((where("name <> ':a' AND id = :a"), use(low, "a")));
    ids((where("id >= $2 AND id < $1"), use(high), use(low)));
    if (chosen.is_sqlite()) {
      ids((where("id IN (:a, :a + 1)"), use(low)));
      ids((where("id >= ? AND id < ?"), use(low), use(high)));
      ids((where("id >= ?2 AND id < ?1"), use(high), use(low)));
      ids((where("id >= ? AND id < @b"), use(low), use(high)));
    } else {
      ids((where("id IN (:a, :a + 1)"), use(low), use(high)));
      ids((where("id = :a::int"), use(low, "a"), use(high, "unused")));
    }
  });
}

TEST_CASE("a prepared statement runs many times") {
  same_and_cached(GENERATE(from_range(setups())), [](soci::session& sql, transcript& saw) {
    int from = 0;
    int id = 0;
    soci::statement next =
        (sql.prepare << "SELECT id FROM item WHERE id > :id ORDER BY id", into(id), use(from));
    for (from = 0; from < 7; ++from) {
      const bool found = next.execute(true);
      saw(found, id);
      if (from % 2 == 0) continue;  // Left partly fetched.
      while (next.fetch()) saw(id);
      saw(next.fetch(), next.got_data());
    }
    from = 3;
    saw(next.execute(false));
    while (next.fetch()) saw(id);
  });
}

TEST_CASE("fetch hands out batches") {
  same_and_cached(GENERATE(from_range(setups())), [](soci::session& sql, transcript& saw) {
    for (const std::size_t batch : {1U, 2U, 5U, 6U}) {
      for (const bool at_once : {false, true}) {
        std::vector<int> ids(batch);
        std::vector<std::string> names(batch);
        std::vector<soci::indicator> states;
        soci::statement all = (sql.prepare << "SELECT id, name FROM item WHERE id > 0 ORDER BY id",
                               into(ids), into(names, states));
        saw(all.execute(at_once));
        saw(ids);
        while (all.fetch()) saw(ids, states);
        saw(ids, names);
      }
    }
    std::vector<int> ids(3);
    soci::statement shrinking = (sql.prepare << "SELECT id FROM item ORDER BY id", into(ids));
    shrinking.execute(true);
    ids.resize(1);
    while (shrinking.fetch()) saw(ids);
  });
}

TEST_CASE("row has the native column names and types") {
  const auto chosen = GENERATE(from_range(setups()));
  same_and_cached(chosen, [&](soci::session& sql, transcript& saw) {
    for (const char* query :
         {"SELECT * FROM item ORDER BY id", "SELECT * FROM item WHERE id = 9",
          "SELECT count(*), sum(stock), max(price) AS top, min(added), 1 = 1 FROM item"}) {
      for (const soci::row& each : soci::rowset<soci::row>{(sql.prepare << query)}) saw(each);
    }
    soci::row none;
    sql << "SELECT * FROM item WHERE id = 9", into(none);
    saw(sql.got_data(), none.size(), static_cast<int>(none.get_properties("code").get_data_type()));

    int id = 0;
    soci::row cells;
    sql.uppercase_column_names(true);
    soci::statement find =
        (sql.prepare << "SELECT name, price FROM item WHERE id = :id", use(id), into(cells));
    for (id = 1; id < 6; ++id) {
      find.execute(true);
      saw(cells);
    }
    sql.uppercase_column_names(false);
  });
}

TEST_CASE("row knows each declared type") {
  const auto chosen = GENERATE(from_range(setups()));
  using typed = std::vector<std::pair<const char*, const char*>>;
  // clang-format off
  const typed columns = chosen.is_sqlite()
      ? typed{{"BOOLEAN", "1"}, {"TinyInt", "2"}, {"INT8", "3"}, {"UNSIGNED BIG INT", "4"},
              {"DECIMAL (10, 2)", "1.25"}, {"NUMERIC", "5"}, {"NVARCHAR(3)", "6"}, {"CLOB", "'x'"},
              {"BLOB", "x'610062'"}, {"DATE", "'2020-01-02'"}, {"TIME", "'03:04:05'"}, {"", "7"},
              {"TIMESTAMP", "'2020-01-02 03:04:05'"}, {"MONEY", "8"}, {"MONEY", "8.5"},
              {"MONEY", "NULL"}}
      : typed{{"boolean", "true"}, {"oid", "2"}, {"real", "0.1"}, {"real", "1e7"}, {"text", "'x'"},
              {"numeric(10, 2)", "1.25"}, {"char(3)", "'x'"}, {"bytea", "'\\x610062'"},
              {"date", "'2020-01-02'"}, {"time", "'03:04:05'"}, {"timetz", "'03:04:05+02'"},
              {"timestamptz", "'2020-01-02 03:04:05.6'"}, {"jsonb", "'[1]'"}, {"int[]", "'{1,2}'"},
              {"uuid", "'cd2dcb78-0000-442e-b12a-17c7e42669a0'"}, {"float8", "'-Infinity'"},
              {"float8", "1e15"}, {"float8", "123456789012345"}};
  // clang-format on
  same_on_both(chosen, [&](soci::session& sql, transcript& saw) {
    std::string types;
    std::string values;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      types += fmt::format(", c{} {}", i, columns[i].first);
      values += fmt::format(", {}", columns[i].second);
    }
    sql << "CREATE TABLE IF NOT EXISTS typed (id INT" << types << ")";
    sql << "INSERT INTO typed VALUES (0" << values << ")";
    soci::row cells;
    sql << "SELECT * FROM typed", into(cells);
    saw(cells);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      std::string text;
      soci::indicator state{};
      sql << "SELECT c" << i << " FROM typed", into(text, state);
      saw(text, state);
    }
  });
}

}  // namespace reading
