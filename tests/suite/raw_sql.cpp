#include "support/blog.hpp"

#include <catch2/catch.hpp>

namespace raw_sql {

using namespace support;
using Catch::Contains;
using larder::origin;

TEST_CASE("placeholders of each style bind in their own order") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  const auto* sql = GENERATE(
      "SELECT id FROM posts WHERE likes > ? AND slug <> ? ORDER BY id",
      "SELECT id FROM posts WHERE likes > :n AND slug <> :s AND likes <> :n ORDER BY id",
      "SELECT id FROM posts WHERE slug <> $2 AND likes > $1 ORDER BY id; -- :not ? $3",
      "SELECT id FROM posts WHERE slug <> ':x?' AND likes > ? /* ? */ AND slug <> ? ORDER BY id");
  for (int round = 0; round < 2; ++round) {
    CHECK(b.db.query<std::int64_t>(sql, 10, "b").all().to_vector() == ids{3});
    CHECK(b.db.query<std::int64_t>(sql, larder::parameters{}.add(0).add("c")).all().to_vector() ==
          ids{1, 2});
  }
  CHECK(b.selects() == 2);
}

TEST_CASE("a missing, extra or mixed parameter is refused before anything runs") {
  blog b{GENERATE(from_range(every_setup()))};
  CHECK_THROWS_WITH(b.db.execute("UPDATE posts SET likes = ? WHERE id = ?", 0),
                    Contains("takes 2 parameter(s), but 1 were given"));
  CHECK_THROWS_AS(b.db.execute("UPDATE posts SET likes = 0", 1), larder::usage_error);
  CHECK_THROWS_AS(b.db.query("SELECT * FROM posts WHERE id = :id").all(), larder::usage_error);
  CHECK_THROWS_WITH(b.db.execute("UPDATE posts SET likes = ? WHERE id = :id", 0, 1),
                    Contains("styles"));
  CHECK(b.db.query<int>("SELECT sum(likes) FROM posts").one() == 60);
}

TEST_CASE("results come as structs by name, tuples and scalars by position, or dynamic rows") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  CHECK(b.db.query<user>("SELECT 0 AS extra, name AS \"NAME\", id FROM users WHERE id = 2").one() ==
        user{2, "bob"});
  CHECK(b.db.query<std::pair<int, std::string>>("SELECT * FROM users WHERE id = 2").one().second ==
        "bob");

  const auto rows = b.db.query("SELECT id, name FROM users ORDER BY id").all();
  CHECK(rows.size() == 2);
  CHECK(rows[0]["Name"].bytes() == "ann");
  CHECK(rows[1][0] == larder::value::of_integer(2));
  CHECK(rows[1].get<std::string>("name") == "bob");
  CHECK(b.db.query("SELECT id, name FROM users WHERE id < 0").all().columns()[1].name == "name");

  CHECK_THROWS_WITH(rows[0]["nmae"], Contains("the result has: id, name"));
  CHECK_THROWS_AS(rows[0][2], larder::mapping_error);
  CHECK_THROWS_WITH(b.db.query<int>("SELECT * FROM users").all(), Contains("takes 1 column(s)"));
  CHECK_THROWS_WITH(b.db.query<user>("SELECT id FROM users").all(), Contains("column named name"));
  CHECK_THROWS_WITH(b.db.query<user>("SELECT * FROM users, posts").all(),
                    Contains("several columns named id"));
}

TEST_CASE("run says what the cache did") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  CHECK(b.db.run("SELECT * FROM users").cache == origin::miss);
  CHECK(b.db.run("SELECT * FROM users").cache == origin::hit);
  const larder::answer unstable = b.db.run("SELECT random() FROM users");
  CHECK(unstable.cache == origin::bypass);
  CHECK_THAT(unstable.reason, Contains("random"));
  CHECK(b.db.stats().bypass_reasons.at(unstable.reason) == 1);
  for (const int likes : {11, 12}) {
    const larder::answer written = b.db.run(
        "WITH one AS (SELECT 1 AS n) UPDATE posts SET likes = likes + 1 WHERE id IN (SELECT n FROM "
        "one) RETURNING likes");
    CHECK(written.cache == origin::write);
    CHECK(written.changed == 1);
    CHECK(written.rows[0].get<int>(0) == likes);
  }
}

TEST_CASE("several statements all run or none does") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  const auto total = b.db.query<int>("SELECT sum(likes) FROM posts");
  CHECK(total.one() == 60);
  CHECK(b.db.execute(
            "UPDATE posts SET likes = 1;; -- a; b\nUPDATE posts SET slug = ';' WHERE id = 1;") ==
        4);
  CHECK(total.one() == 3);
  CHECK(b.db.execute(" -- nothing") == 0);

  CHECK_THROWS_WITH(b.db.execute("DELETE FROM posts; DELETE FROM missing"),
                    Contains("statement 2 of 2"));
  CHECK_THROWS_AS(b.db.execute("BEGIN; DELETE FROM posts; DELETE FROM missing; COMMIT"),
                  soci::soci_error);
  CHECK_THROWS_AS(b.db.execute("DELETE FROM posts; DELETE FROM users WHERE id = ?", 1),
                  larder::usage_error);
  CHECK_THROWS_AS(b.db.execute("DELETE FROM posts; DELETE FROM users WHERE id = ?"),
                  larder::usage_error);
  CHECK_THROWS_AS(b.db.query("DELETE FROM posts; SELECT 1").all(), larder::usage_error);
  CHECK_THROWS_WITH(b.db.execute(std::string_view{"DELETE FROM posts\0 WHERE id = 1", 31}),
                    Contains("NUL"));
  b.selects();
  CHECK(total.one() == 3);
  CHECK(b.selects() == 0);
}

TEST_CASE("explain names the namespaces, and runs nothing") {
  blog b{GENERATE(from_range(every_setup())), {.scopes = {"posts.user_id"}}};
  INFO(b.is);
  using names = std::vector<std::string>;
  CHECK(b.db.explain("SELECT * FROM posts WHERE id = ?").depends_on ==
        names{"posts:Object", "posts:row:<value>"});
  CHECK(b.db.explain("SELECT * FROM posts WHERE user_id = 1").lives_in ==
        "posts:user_id:Objects:<value>");
  CHECK_THAT(b.db.explain("SELECT * FROM users, posts").depends_on,
             Catch::UnorderedEquals(names{"users:Objects", "posts:Objects"}));
  CHECK_FALSE(b.db.explain("SELECT random()").cached);
  CHECK_THAT(b.db.explain("DELETE FROM users").bumps,
             Catch::VectorContains(std::string{"users:Objects"}));
  CHECK(b.users.select().count() == 2);
}

}  // namespace raw_sql
