// The table of what each kind of write invalidates, row by row.

#include "support/blog.hpp"

#include <catch2/catch.hpp>

namespace rules {

using namespace support;
using larder::col;

/// Reads post 1, post 2, the absent post 4 and ann's posts, and names those that ran SQL.
std::string reloaded(blog& b) {
  std::string names;
  const auto note = [&](const char* name) {
    if (b.selects() > 0) names += names.empty() ? name : std::string{" "} + name;
  };
  b.selects();
  for (const char* id : {"1", "2", "4"}) {
    b.posts.find(std::stoi(id));
    note(id);
  }
  b.posts.where(col<&post::user_id> == 1).all();
  note("select");
  b.users.find(1);
  b.users.select().all();
  note("users");
  return names;
}

TEST_CASE("each kind of write invalidates what the rules say, and no more") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  REQUIRE(reloaded(b) == "1 2 4 select users");
  REQUIRE(reloaded(b).empty());

  SECTION("updating one row") {
    b.posts.update({1, 1, "a", 11});
    CHECK(reloaded(b) == "1 select");
    CHECK(b.posts.find(1)->likes == 11);
  }
  SECTION("deleting one row") {
    b.posts.remove(2);
    CHECK(reloaded(b) == "2 select");
    CHECK(b.posts.find(2) == nullptr);
  }
  SECTION("inserting one row") {
    b.posts.insert({.user_id = 1, .slug = "d"});
    CHECK(reloaded(b) == "4 select");
    CHECK(b.posts.find(4)->slug == "d");
  }
  SECTION("update_where, even of one row") {
    CHECK(b.posts.update_where(col<&post::id> == 3, larder::set<&post::likes>(0)) == 1);
    CHECK(reloaded(b) == "1 2 4 select");
    CHECK(b.posts.find(3)->likes == 0);
  }
  SECTION("remove_where") {
    CHECK(b.posts.remove_where(col<&post::user_id> == 1) == 2);
    CHECK(reloaded(b) == "1 2 4 select");
    CHECK(b.posts.find(1) == nullptr);
  }
  SECTION("raw SQL that changes one row, however it finds it") {
    b.db.execute("UPDATE posts SET likes = 0 WHERE likes = ?", 20);
    CHECK(reloaded(b) == "2 select");
    CHECK(b.posts.find(2)->likes == 0);
  }
  SECTION("raw SQL that changes a row's key") {
    b.db.execute("UPDATE posts SET id = 4 WHERE id = 1");
    CHECK(reloaded(b) == "1 4 select");
    CHECK(b.posts.find(1) == nullptr);
    CHECK(b.posts.find(4)->slug == "a");
  }
  SECTION("raw SQL that changes several rows") {
    b.db.execute("UPDATE posts SET likes = 0 WHERE id > 1");
    CHECK(reloaded(b) == "1 2 4 select");
    CHECK(b.posts.find(2)->likes == 0);
  }
  SECTION("a write that changes nothing") {
    CHECK(b.db.execute("DELETE FROM posts WHERE id = 99") == 0);
    CHECK(reloaded(b).empty());
  }
  SECTION("a write that is rolled back") {
    const auto abandoned = [&] {
      b.posts.remove_where(col<&post::likes> > 0);
      throw std::runtime_error{"no"};
    };
    CHECK_THROWS_WITH(b.db.transact(abandoned), "no");
    CHECK(reloaded(b).empty());
    CHECK(b.posts.find(1)->likes == 10);
  }
  CHECK(reloaded(b).empty());
}

TEST_CASE("a raw select by primary key lives in Object") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  const auto* sql = GENERATE("SELECT likes FROM posts WHERE id = ?",
                             "select p.likes from posts as p where (:id = p.\"id\") limit 1",
                             "SELECT likes FROM posts WHERE likes >= 0 AND id = $1");
  CHECK(b.db.query<int>(sql, 1).one() == 10);
  b.posts.update({2, 1, "b", 21});
  CHECK(b.db.query<int>(sql, 1).one() == 10);
  CHECK(b.selects() == 1);
  b.posts.update({1, 1, "a", 11});
  CHECK(b.db.query<int>(sql, 1).one() == 11);
  CHECK(b.selects() == 1);
}

TEST_CASE("a select over several tables depends on each") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  const auto joined = b.db.query<std::tuple<std::string, int>>(
      "SELECT name, likes FROM posts JOIN users ON users.id = user_id WHERE posts.id = 3");
  CHECK(joined.one() == std::tuple{"bob", 30});
  CHECK(joined.one() == std::tuple{"bob", 30});
  CHECK(b.selects() == 1);
  b.users.update({2, "rob"});
  CHECK(joined.one() == std::tuple{"rob", 30});
  b.posts.update({3, 2, "c", 31});
  CHECK(joined.one() == std::tuple{"rob", 31});
  CHECK(b.selects() == 2);
}

TEST_CASE("keys show the table, the namespace and its generation") {
  blog b{GENERATE(from_range(shared_setups()))};
  INFO(b.is);
  b.posts.find(1);
  b.posts.select().all();
  const auto generations = [&] {
    const auto tables = b.db.status().tables;
    return *std::ranges::find(tables, "posts", &larder::table_status::name);
  };
  const larder::table_status first = generations();
  CHECK(b.keys(":posts:Object:" + std::to_string(*first.object) + ':').size() == 1);
  CHECK(b.keys(":posts:Objects:" + std::to_string(*first.objects) + ':').size() == 1);

  b.posts.remove(3);
  CHECK(generations().object == first.object);
  CHECK(generations().objects == *first.objects + 1);
  b.posts.remove_where(col<&post::id> == 2);
  CHECK(generations().object == *first.object + 1);
  CHECK(generations().objects == *first.objects + 2);
}

TEST_CASE("two processes share entries, and invalidate each other precisely") {
  blog b{GENERATE(from_range(shared_setups()))};
  INFO(b.is);
  reloaded(b);
  const larder::database other = b.open();
  const larder::repository<post> theirs{other};
  CHECK(theirs.find(1)->likes == 10);
  CHECK(b.selects() == 0);

  theirs.update({1, 1, "a", 11});
  CHECK(reloaded(b) == "1 select");
  CHECK(b.posts.find(1)->likes == 11);
  CHECK(theirs.find(1)->likes == 11);
  CHECK(b.selects() == 0);
}

}  // namespace rules
