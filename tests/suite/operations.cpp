// The procedures of docs/operations.md, with old and new processes running side by side.

#include "support/blog.hpp"
#include "support/process.hpp"

#include <catch2/catch.hpp>

#include <thread>

namespace operations {

using namespace support;
using namespace std::chrono_literals;

std::vector<setup> one_of_each_engine() {
  std::vector<setup> some = shared_setups();
  std::erase_if(some, [](const setup& each) {
    return each.cache != store::memcached || each.database == engine::sqlite_journal;
  });
  return some;
}

/// Whether `read` gives `expected` at once, and soon does so with no SQL.
template <class Read, class Answer>
bool comes_to_hit(world& place, Read read, const Answer& expected) {
  return eventually([&] {
    place.selects();
    REQUIRE(read() == expected);
    return place.selects() == 0;
  });
}

TEST_CASE("memcached is resized by starting servers, deploying the list, and stopping the rest") {
  blog b{GENERATE(from_range(one_of_each_engine()))};
  INFO(b.is);
  std::optional<memcached_server> leaving{std::in_place};
  const memcached_server staying;
  const memcached_server joining;
  const auto open_on = [&](const std::string& first, const std::string& second) {
    larder::options settings = b.options();
    settings.memcached = {first, second};
    return larder::database{b.data().url(), settings};
  };
  const auto sees = [&](const larder::database& db, int likes) {
    return comes_to_hit(
        b, [&] { return db.query<int>("SELECT likes FROM posts WHERE id = 1").one(); }, likes);
  };
  const auto write = [&](const larder::database& db, int likes) {
    db.execute("UPDATE posts SET likes = ? WHERE id = 1", likes);
    if (!b.is.is_sqlite()) std::this_thread::sleep_for(100ms);
  };

  std::optional old_process{open_on(leaving->address(), staying.address())};
  CHECK(sees(*old_process, 10));
  const larder::database new_process = open_on(joining.address(), staying.address());
  CHECK(sees(new_process, 10));
  write(*old_process, 11);
  CHECK(sees(new_process, 11));
  write(new_process, 12);
  CHECK(sees(*old_process, 12));
  CHECK(sees(new_process, 12));

  old_process.reset();
  leaving.reset();
  const larder::database last_process = open_on(staying.address(), joining.address());
  b.selects();
  CHECK(last_process.query<int>("SELECT likes FROM posts WHERE id = 1").one() == 12);
  CHECK(b.selects() == 0);
  CHECK(new_process.stats().cache_errors + last_process.stats().cache_errors == 0);
}

struct starred_user {
  std::int64_t id{};
  int stars{};
};

constexpr auto mapping(larder::type<starred_user> /*unused*/) {
  return larder::table("users", larder::key("id", &starred_user::id).generated(),
                       larder::column("stars", &starred_user::stars));
}

TEST_CASE("a column is added before the code that maps it, and dropped after the last that does") {
  blog b{GENERATE(from_range(one_of_each_engine()))};
  const bool through_larder = GENERATE(true, false);
  INFO(b.is << ", through larder: " << through_larder);
  const auto migrate = [&](const std::string& script) {
    through_larder ? void(b.open().execute(script)) : b.data().outside(script);
  };
  const auto name = [&] { return b.users.find(1)->name; };
  CHECK(comes_to_hit(b, name, "ann"));

  migrate("ALTER TABLE users ADD COLUMN stars INTEGER NOT NULL DEFAULT 3");
  CHECK(comes_to_hit(b, name, "ann"));
  const larder::repository<starred_user> new_users{b.open()};
  const auto stars = [&] { return new_users.find(1)->stars; };
  CHECK(comes_to_hit(b, stars, 3));

  migrate("UPDATE users SET stars = 4, name = upper(name)");
  CHECK(comes_to_hit(b, stars, 4));
  CHECK(comes_to_hit(b, name, "ANN"));
  CHECK(new_users.find(b.users.insert({.name = "cy"}).id)->stars == 3);

  migrate("ALTER TABLE users DROP COLUMN name");
  CHECK_THROWS_WITH(name(), Catch::Contains("name"));
  CHECK(new_users.update({1, 5}));
  CHECK(comes_to_hit(b, stars, 5));
}

}  // namespace operations
