#include "support/blog.hpp"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

namespace types {

struct money {
  std::int64_t cents = 0;
  friend bool operator==(const money&, const money&) = default;
};

}  // namespace types

template <>
struct larder::converter<types::money> {
  static std::int64_t to_sql(const types::money& amount) { return amount.cents; }
  static types::money from_sql(std::int64_t cents) { return {cents}; }
};

namespace types {

using namespace support;
using namespace std::chrono;
using Catch::Contains;
using larder::col;

enum class colour : std::uint8_t { red, green };

struct everything {
  std::int64_t id{};
  std::int8_t tiny{};
  std::uint16_t small{};
  std::uint64_t large{};
  bool flag{};
  float ratio{};
  double real{};
  std::string text{};
  larder::blob bytes{};
  std::optional<int> maybe{};
  colour shade{};
  sys_time<microseconds> moment{};
  sys_days day{};
  nlohmann::json document{};
  std::optional<money> price{};

  friend bool operator==(const everything&, const everything&) = default;
};

constexpr auto mapping(larder::type<everything>) {
  using e = everything;
  using larder::column;
  return larder::table(
      "everything", larder::key("id", &e::id), column("tiny", &e::tiny), column("small", &e::small),
      column("large", &e::large), column("flag", &e::flag), column("ratio", &e::ratio),
      column("r", &e::real), column("t", &e::text), column("bytes", &e::bytes),
      column("maybe", &e::maybe), column("shade", &e::shade), column("moment", &e::moment),
      column("day", &e::day), column("document", &e::document), column("price", &e::price));
}

TEST_CASE("every type comes back as it went in, on a miss and on a hit") {
  world w{GENERATE(from_range(every_setup()))};
  INFO(w.is);
  w.data().define(R"(CREATE TABLE everything(id BIGINT PRIMARY KEY, tiny SMALLINT, small INTEGER,
      large BIGINT, flag BOOLEAN, ratio DOUBLE PRECISION, r DOUBLE PRECISION, t TEXT, bytes {blob},
      maybe INTEGER, shade INTEGER, moment TIMESTAMP, day DATE, document TEXT, price BIGINT))");
  const larder::repository<everything> table{w.open()};
  const everything full{INT64_MIN,
                        -128,
                        65535,
                        INT64_MAX,
                        true,
                        0.1F,
                        0.1 + 0.2,
                        "naïve '\"\\",
                        {std::byte{0}, std::byte{255}},
                        0,
                        colour::green,
                        sys_days{1969y / December / 31} + 23h + 1us,
                        2024y / February / 29,
                        {{"a", {1, nullptr, "b"}}},
                        money{5'000'000'000}};
  for (const everything& row : {full, everything{}}) {
    CHECK(table.insert(row) == row);
    CHECK(*table.find(row.id) == row);
    CHECK(*table.find(row.id) == row);
    CHECK(w.selects() == 1);
  }
  using e = everything;
  CHECK(table
            .where(col<&e::shade> == colour::green && col<&e::flag> == true &&
                   col<&e::moment> < sys_seconds{} && col<&e::price> == full.price &&
                   col<&e::ratio> == 0.1F && col<&e::day> == full.day)
            .one() == full);
}

TEST_CASE("a value that does not fit is an error that names it") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  const auto as = [&]<class T>(larder::type<T>, const std::string& expression) {
    return b.db.query<T>("SELECT " + expression + " AS v FROM users WHERE id = 1").one();
  };
  using larder::type;
  CHECK_THROWS_WITH(as(type<int>{}, "5000000000"),
                    Contains("v holds 5000000000, which does not fit int"));
  CHECK_THROWS_WITH(as(type<int>{}, "NULL"), Contains("std::optional"));
  CHECK_THROWS_WITH(as(type<std::string>{}, "NULL"), Contains("does not fit std::string"));
  CHECK_THROWS_AS(as(type<int>{}, "1.5"), larder::conversion_error);
  CHECK_THROWS_AS(as(type<int>{}, "name"), larder::conversion_error);
  CHECK_THROWS_AS(as(type<unsigned>{}, "-1"), larder::conversion_error);
  CHECK_THROWS_AS(as(type<bool>{}, "2"), larder::conversion_error);
  CHECK_THROWS_AS(as(type<colour>{}, "256"), larder::conversion_error);
  CHECK_THROWS_AS(as(type<double>{}, "9007199254740993"), larder::conversion_error);
  CHECK_THROWS_AS(as(type<float>{}, "1e300"), larder::conversion_error);
  CHECK_THROWS_AS(as(type<nlohmann::json>{}, "name"), larder::conversion_error);
  CHECK_THROWS_AS(as(type<sys_seconds>{}, "'2020-01-02 03:04:05.5'"), larder::conversion_error);
  CHECK_THROWS_AS(as(type<sys_seconds>{}, "'2021-02-29'"), larder::conversion_error);
  CHECK_THROWS_AS(as(type<sys_time<nanoseconds>>{}, "'9999-01-01'"), larder::conversion_error);
  CHECK_THROWS_WITH(b.db.execute("UPDATE posts SET user_id = ?", UINT64_MAX),
                    Contains("18446744073709551615"));

  CHECK(as(type<int>{}, "2.0") == 2);
  CHECK(as(type<double>{}, "2") == 2.0);
  CHECK(as(type<std::optional<int>>{}, "NULL") == std::nullopt);
  CHECK(as(type<sys_time<milliseconds>>{}, "'2020-01-02T03:04:05.678+02:00'") ==
        sys_days{2020y / January / 2} + 1h + 4min + 5678ms);
}

TEST_CASE("a member that is too narrow spoils neither the row nor a wider read") {
  blog b{{engine::sqlite_wal, GENERATE(store::in_process, store::memcached)}};
  b.db.execute("UPDATE posts SET likes = 5000000000 WHERE id = 1");
  CHECK_THROWS_WITH(b.posts.find(1), Contains("posts.likes holds 5000000000"));
  CHECK(b.db.query<std::int64_t>("SELECT likes FROM posts WHERE id = 1").one() == 5'000'000'000);
  CHECK(b.posts.find(std::int64_t{2} + (std::int64_t{1} << 32)) == nullptr);
  CHECK_THROWS_WITH(b.db.execute("UPDATE posts SET likes = ?", std::nan("")), Contains("NaN"));
}

}  // namespace types
