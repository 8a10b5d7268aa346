// A hit gives exactly what the miss gave, and what cannot be given twice is not cached.

#include "support/story.hpp"

#include <random>
#include <set>

namespace values {

using namespace support;
using enum step::kind;

TEST_CASE("values come back from the cache as they were") {
  tell({{"integers that need all 64 bits",
         {{runs, "INSERT INTO jars VALUES (2, 1, 9223372036854775807), (3, 1, -4294967297)"},
          {cached, "SELECT grams FROM jars WHERE id > 1 ORDER BY id",
           "9223372036854775807; -4294967297"}}},
        {"columns with one name",
         {{cached, "SELECT a.label, b.label FROM shelves a JOIN shelves b ON a.id < b.id",
           "'top','low'"}}},
        {"empty text, zero and NULL",
         {{runs, "INSERT INTO shelves VALUES (-1, NULL), (0, '')"},
          {cached, "SELECT id, label FROM shelves WHERE id < 1 ORDER BY id", "-1,NULL; 0,''"}}}},
       every_setup());
}

TEST_CASE("SQLite's values come back from the cache as they were") {
  tell(
      {{"blobs with zeros, and empty ones",
        {{runs,
          "CREATE TABLE seals(x BLOB); INSERT INTO seals VALUES (x'0080ff00'), (x''), (NULL)"},
         {cached, "SELECT x FROM seals", "x'0080ff00'; x''; NULL"}}},
       {"several types in one column",
        {{runs, "CREATE TABLE weights(x REAL); INSERT INTO weights VALUES ('pinch'), (2), (x'01')"},
         {cached, "SELECT x FROM weights", "'pinch'; 2.0; x'01'"}}},
       {"doubles, to the last bit",
        {{cached, "SELECT grams / 2500.0 + 0.2 FROM jars", "0.30000000000000004"},
         {cached, "SELECT grams / 2500.0 * 2.5 FROM jars", "0.25"}}},
       {"a date function of a stored date",
        {{runs, "UPDATE shelves SET label = '1999-12-31'"},
         {cached, "SELECT date(label, '+1 day') FROM shelves WHERE id = 1", "'2000-01-01'"}}}},
      on_sqlite());
}

TEST_CASE("on SQLite, text keeps a NUL and bytes that are not UTF-8") {
  pantry p{GENERATE(from_range(on_sqlite()))};
  INFO(p.is);
  for (const std::string& text : {std::string{"to\0p", 4}, std::string{"\xC0\xFF"}}) {
    p.self.execute("UPDATE shelves SET label = ? WHERE id = 1", text);
    check_cached(p.self, "SELECT label FROM shelves WHERE id = 1", "'" + text + "'");
  }
}

TEST_CASE("an empty result is cached, with its columns") {
  pantry p{GENERATE(from_range(every_setup()))};
  INFO(p.is);
  const char* const none = "SELECT label, id AS number FROM shelves WHERE id = 404";
  const larder::answer miss = p.self.run(none);
  const larder::answer hit = p.self.run(none);
  CHECK(p.selects() == 1);
  CHECK(hit.rows.empty());
  REQUIRE(hit.rows.columns().size() == 2);
  CHECK(hit.rows.columns()[0].name == "label");
  CHECK(hit.rows.columns()[1].name == "number");
  CHECK(hit.rows.columns()[0].declared_type == miss.rows.columns()[0].declared_type);
}

TEST_CASE("a value past memcached's item size is cached, and small ones still are") {
  pantry p{GENERATE(from_range(every_setup()))};
  INFO(p.is);
  p.data().define("CREATE TABLE seals(bytes {blob})");
  std::vector<std::uint64_t> noise(std::size_t{1} << 18U);
  std::ranges::generate(noise, std::mt19937_64{});
  const auto bytes = larder::value::of_blob(
      {reinterpret_cast<const char*>(noise.data()), noise.size() * sizeof(std::uint64_t)});
  p.self.execute("INSERT INTO seals VALUES (?)", bytes);
  CHECK(eventually([&] {
    const larder::answer got = p.self.run("SELECT bytes FROM seals");
    REQUIRE((got.rows.at(0)[0] == bytes));
    return got.cache == larder::origin::hit;
  }));
  p.play({cached, "SELECT grams FROM jars", "250"});
  CHECK(p.db.stats().cache_errors == 0);
}

TEST_CASE("a select that reads the clock always runs") {
  pantry p{GENERATE(from_range(every_setup()))};
  INFO(p.is);
  const std::string precise = p.is.is_sqlite() ? "strftime('%H:%M:%f', 'now')" : "now()";
  for (const std::string& clock : {precise, {"CURRENT_TIMESTAMP"}, {"CURRENT_DATE"}}) {
    const std::string sql = "SELECT " + clock + " FROM shelves WHERE id = 1";
    INFO(sql);
    p.selects();
    const std::string first = transcript(p.self.run(sql).rows);
    CHECK(p.self.run(sql).cache == larder::origin::bypass);
    CHECK(p.selects() == 2);
    if (clock == precise)
      CHECK(eventually([&] { return transcript(p.self.run(sql).rows) != first; }));
  }
}

TEST_CASE("a select with random() in a subquery always runs") {
  pantry p{GENERATE(from_range(every_setup()))};
  INFO(p.is);
  const auto any = p.self.query<std::string>(
      "SELECT label FROM shelves WHERE id = (SELECT id FROM shelves ORDER BY random() LIMIT 1)");
  std::set<std::string> seen;
  for (int draw = 0; draw < 64; ++draw) seen.insert(any.one());
  CHECK(seen == std::set<std::string>{"low", "top"});
  CHECK(p.selects() == 64);
}

}  // namespace values
