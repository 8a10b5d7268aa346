#include "support/blog.hpp"

#include <catch2/catch.hpp>

namespace scopes {

using namespace support;
using larder::col;

larder::options by_user() {
  return {.scopes = {"posts.user_id"}};
}

TEST_CASE("a scope survives writes to other scopes") {
  blog b{GENERATE(from_range(every_setup())), by_user()};
  INFO(b.is);
  const bool raw = GENERATE(false, true);
  const auto of = [&](int user_id) {
    return ids_of(
        raw ? b.db.query<post>("SELECT * FROM posts WHERE user_id = ? AND likes > 0 ORDER BY id",
                               user_id)
                  .all()
            : b.posts.where(col<&post::likes> > 0 && col<&post::user_id> == user_id)
                  .order_by(col<&post::id>)
                  .all());
  };
  const auto check = [&](const std::vector<ids>& lists, std::uint64_t selects) {
    b.selects();
    CHECK(std::vector{of(1), of(2), of(3)} == lists);
    CHECK(b.selects() == selects);
  };
  check({{1, 2}, {3}, {}}, 3);
  b.posts.update({1, 1, "a", 0});
  check({{2}, {3}, {}}, 1);
  b.posts.insert({.user_id = 3, .slug = "d", .likes = 1});
  check({{2}, {3}, {4}}, 1);
  b.db.execute("UPDATE posts SET user_id = 2 WHERE slug = 'b'");
  check({{}, {2, 3}, {4}}, 2);
  b.posts.remove(4);
  check({{}, {2, 3}, {}}, 1);
  b.db.execute("UPDATE posts SET user_id = 3 WHERE user_id = 2");
  check({{}, {}, {2, 3}}, 3);
}

TEST_CASE("a select that may look outside its scope depends on the whole table") {
  blog b{GENERATE(from_range(every_setup())), by_user()};
  INFO(b.is);
  const std::vector<std::string> filters{
      "WHERE user_id = 1 OR likes = 99",
      "WHERE user_id = 1 AND likes = 10 OR likes = 99",
      "WHERE NOT user_id = 1 AND likes = 99",
      "WHERE user_id = 1 + 1 AND likes = 99",
      "WHERE user_id = 1 AND likes < (SELECT max(likes) - 50 FROM posts)",
      "WHERE user_id = 1 AND EXISTS (SELECT 1 FROM posts WHERE likes = 99)",
      "WHERE CASE WHEN likes > 0 AND user_id = 1 AND likes > 0 THEN 0 ELSE likes END = 99",
      "a JOIN posts b ON b.likes = 99 WHERE a.user_id = 1",
      "a, posts b WHERE a.user_id = 1 AND b.likes = 99"};
  std::vector<int> before;
  const auto count = [&](const std::string& filter) {
    return b.db.query<int>("SELECT count(*) FROM posts " + filter).one();
  };
  std::ranges::transform(filters, std::back_inserter(before), count);
  b.posts.update({3, 2, "c", 99});
  for (std::size_t i = 0; i < filters.size(); ++i) {
    INFO(filters[i]);
    CHECK(count(filters[i]) > before[i]);
  }
}

TEST_CASE("a process with other scopes is another program, and still right") {
  blog b{GENERATE(from_range(shared_setups())), by_user()};
  INFO(b.is);
  const auto anns = b.posts.where(col<&post::user_id> == 1);
  CHECK(anns.count() == 2);
  b.open().execute("DELETE FROM posts WHERE id = 1");
  if (!b.is.is_sqlite()) b.data().outside("SELECT 1");
  CHECK(anns.count() == 1);
}

}  // namespace scopes
