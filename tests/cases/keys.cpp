// Requests that differ never share an entry.

#include "support/story.hpp"

#include <numeric>
#include <tuple>

namespace keys {

using namespace support;
using enum step::kind;

constexpr const char* label = "SELECT label FROM shelves WHERE id = 1";

/// The rows of a query, which must be the same on the miss and on the hit that follows.
template <class... Args>
std::string twice(pantry& p, std::string_view sql, const Args&... args) {
  p.selects();
  const larder::answer miss = p.self.run(sql, args...);
  const larder::answer hit = p.self.run(sql, args...);
  CHECK(miss.cache == larder::origin::miss);
  CHECK(hit.cache == larder::origin::hit);
  CHECK(p.selects() == 1);
  CHECK(transcript(hit.rows) == transcript(miss.rows));
  return transcript(hit.rows);
}

TEST_CASE("texts of SQL that differ a little have entries of their own") {
  tell({{"in a number after a list",
         {{cached, "SELECT min(id) FROM shelves WHERE id IN (1, 2, 3) AND id > 0", "1"},
          {cached, "SELECT min(id) FROM shelves WHERE id IN (1, 2, 3) AND id > 1", "2"}}},
        {"in the spaces inside a literal",
         {{cached, "SELECT label || ' ' FROM shelves WHERE id = 1", "'top '"},
          {cached, "SELECT label || '  ' FROM shelves WHERE id = 1", "'top  '"}}},
        {"in the case of a literal",
         {{cached, "SELECT id FROM shelves WHERE label = 'low'", "2"},
          {cached, "SELECT id FROM shelves WHERE label = 'LOW'", ""}}}},
       every_setup());
}

TEST_CASE("parameters that differ a little have entries of their own") {
  pantry p{GENERATE(from_range(every_setup()))};
  INFO(p.is);

  const char* const above = "SELECT min(id) FROM shelves WHERE id IN (?, ?) AND id > ?";
  CHECK(twice(p, above, 1, 2, 0) == "1");
  CHECK(twice(p, above, 1, 2, 1) == "2");
  CHECK(twice(p, above, 1, 2, std::nullopt) == "NULL");

  const char* const either = "SELECT count(*) FROM shelves WHERE label IN (?, ?)";
  CHECK(twice(p, either, "top", "low") == "2");
  CHECK(twice(p, either, "toplow", "") == "0");
  CHECK(twice(p, either, "TOP", "low") == "1");

  const char* const but_not = "SELECT id FROM shelves WHERE label = ? AND label <> ?";
  CHECK(twice(p, but_not, "top", "low") == "1");
  CHECK(twice(p, but_not, "low", "top") == "2");

  const char* const heavier = "SELECT id FROM jars WHERE grams > CAST(? AS DOUBLE PRECISION)";
  CHECK(twice(p, heavier, 249.99999999999997) == "1");
  CHECK(twice(p, heavier, 250.00000000000003).empty());

  for (const char last : {'a', '\n'}) {
    const std::string text = std::string(5000, ' ') + last;
    const std::string sql = "SELECT '" + text + "' FROM jars";
    CHECK(twice(p, sql) == "'" + text + "'");
  }
}

TEST_CASE("on SQLite, one value in four types makes four entries") {
  pantry p{GENERATE(from_range(on_sqlite()))};
  INFO(p.is);
  const char* const type = "SELECT typeof(?) FROM jars";
  CHECK(twice(p, type, 7) == "'integer'");
  CHECK(twice(p, type, 7.0) == "'real'");
  CHECK(twice(p, type, "7") == "'text'");
  CHECK(twice(p, type, larder::blob{std::byte{'7'}}) == "'blob'");
  CHECK(twice(p, "SELECT typeof(7) FROM jars") == "'integer'");
  CHECK(twice(p, "SELECT typeof('7') FROM jars") == "'text'");
}

TEST_CASE("a parameter may hold every byte") {
  pantry p{GENERATE(from_range(every_setup()))};
  INFO(p.is);
  p.data().define("CREATE TABLE seals(id INTEGER PRIMARY KEY, bytes {blob})");
  std::vector<unsigned char> all(256);
  std::iota(all.begin(), all.end(), 0);
  p.self.execute("INSERT INTO seals VALUES (1, ?)", all);
  check_cached(p.self, "SELECT id FROM seals", "1");
  CHECK(twice(p, "SELECT length(bytes) FROM seals WHERE bytes = ?", all) == "256");
  all.back() = 0;
  CHECK(twice(p, "SELECT length(bytes) FROM seals WHERE bytes = ?", all).empty());
}

TEST_CASE("one text taken in several shapes gives each its own result") {
  pantry p{GENERATE(from_range(every_setup()))};
  INFO(p.is);
  const char* const all = "SELECT id, label FROM shelves ORDER BY id";
  using numbered = std::tuple<int, std::string>;
  using worded = std::tuple<std::string, std::string>;
  for (int round = 0; round < 2; ++round) {
    p.selects();
    CHECK_THROWS_AS(p.self.query<numbered>(all).one(), larder::row_count_error);
    CHECK(p.self.query<numbered>(all).all().to_vector() ==
          std::vector<numbered>{{1, "top"}, {2, "low"}});
    CHECK(p.self.query<worded>(all).all().back() == worded{"2", "low"});
    CHECK(transcript(p.self.query(all).all()) == "1,'top'; 2,'low'");
  }
  CHECK(p.selects() == 0);
  CHECK_THROWS_AS(p.self.query<int>(all).all(), larder::mapping_error);
}

TEST_CASE("two databases in one cache, under one prefix, keep their entries apart") {
  pantry first{GENERATE(from_range(every_setup()))};
  INFO(first.is);
  const pantry other{first.is};
  other.self.execute("UPDATE shelves SET label = 'other'");
  larder::options same = first.options();
  same.on_connect = {};
  const larder::database second{other.data().url(), same};
  for (int round = 0; round < 2; ++round) {
    check_cached(first.db, label, "'top'");
    check_cached(second, label, "'other'");
  }

  const larder::database left{"sqlite3://:memory:", same};
  const larder::database right{"sqlite3://:memory:", same};
  left.execute("CREATE TABLE shelves AS SELECT 1 AS id, 'left' AS label");
  right.execute("CREATE TABLE shelves AS SELECT 1 AS id, 'right' AS label");
  for (int round = 0; round < 2; ++round) {
    check_cached(left, label, "'left'");
    check_cached(right, label, "'right'");
  }
}

}  // namespace keys
