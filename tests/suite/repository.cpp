#include "support/blog.hpp"

#include <catch2/catch.hpp>

#include <future>
#include <numeric>

namespace repository {

using namespace support;
using Catch::Contains;
using larder::col;

struct seat {
  std::string hall{};
  std::int32_t number{};
  std::optional<std::string> holder{};
};

constexpr auto mapping(larder::type<seat>) {
  return larder::table("seats", larder::key("hall", &seat::hall),
                       larder::key("number", &seat::number),
                       larder::column("holder", &seat::holder));
}

struct odd {
  std::string key{};
  std::string select{};
};

constexpr auto mapping(larder::type<odd>) {
  return larder::table("a \"b\".c; été", larder::key("the key", &odd::key),
                       larder::column("select", &odd::select));
}

TEST_CASE("find caches a row, and the absence of one") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  for (int round = 0; round < 2; ++round) {
    CHECK(*b.posts.find(2) == post{2, 1, "b", 20});
    CHECK(b.posts.find(99) == nullptr);
  }
  CHECK(b.selects() == 2);
  CHECK(b.db.stats().hits == 2);
  CHECK(b.db.stats().misses == 2);

  const auto held = b.posts.find(2);
  b.posts.remove(2);
  CHECK(held->slug == "b");
}

TEST_CASE("rows outlive their entries, their thread and their database") {
  std::vector<std::shared_ptr<const post>> held;
  std::weak_ptr<const post> dropped;
  {
    blog b{{engine::sqlite_wal, store::in_process}, {.local_bytes = 20'000}};
    const auto hit = [&](int id) { return b.posts.find(id), b.posts.find(id); };
    dropped = hit(1);
    for (int round = 0; round < 20; ++round) {
      held.push_back(round % 2 == 0 ? hit(2) : std::async(std::launch::async, hit, 2).get());
      b.posts.update({2, 1, "a slug too long to be stored in place", round});
      for (int id = 10; id < 200; ++id) b.posts.find(id);
    }
    CHECK(b.db.stats().evictions > 1000);
  }
  CHECK(dropped.expired());
  for (std::size_t round = 1; round < held.size(); ++round) {
    CHECK(*held[round] ==
          post{2, 1, "a slug too long to be stored in place", static_cast<int>(round) - 1});
  }
}

TEST_CASE("conditions select what they say, and are cached") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  const auto id = col<&post::id>;
  const auto likes = col<&post::likes>;
  const auto slug = col<&post::slug>;
  const auto matching = [&](const larder::condition<post>& test) {
    ids first = ids_of(b.posts.where(test).order_by(id).all());
    CHECK(ids_of(b.posts.where(test).order_by(id).all()) == first);
    CHECK(b.posts.where(test).count() == std::ssize(first));
    CHECK(b.posts.where(test).count() == std::ssize(first));
    CHECK(b.selects() == 2);
    return first;
  };
  CHECK(matching(likes == 20) == ids{2});
  CHECK(matching(likes != 20) == ids{1, 3});
  CHECK(matching(likes < 20) == ids{1});
  CHECK(matching(likes <= 20) == ids{1, 2});
  CHECK(matching(likes > 20) == ids{3});
  CHECK(matching(likes >= 20) == ids{2, 3});
  CHECK(matching(likes > 10 && slug == "b") == ids{2});
  CHECK(matching(id == 1 || (id == 2 && likes == 0)) == ids{1});
  CHECK(matching((id == 1 || id == 2) && likes == 20) == ids{2});
  CHECK(matching(!(id == 1 || id == 2)) == ids{3});
  CHECK(matching(!(id == 1) && id < 3) == ids{2});
  CHECK(matching(id.in({3, 1, 7})) == ids{1, 3});
  CHECK(matching(slug.in(std::vector<std::string>{"c"})) == ids{3});
  CHECK(matching(id.in(ids{})).empty());
  CHECK(matching(!id.in(ids{})) == ids{1, 2, 3});
  CHECK(matching(slug.like("_")) == ids{1, 2, 3});
  CHECK(matching(slug.like("\\_")).empty());
  CHECK(matching(slug == "a' OR '1'='1").empty());
}

TEST_CASE("ordering, limit and offset") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  const auto ordered = b.posts.select().order_by(col<&post::user_id>, col<&post::likes>.desc());
  CHECK(ids_of(ordered.all()) == ids{2, 1, 3});
  CHECK(ids_of(ordered.limit(2).all()) == ids{2, 1});
  CHECK(ids_of(ordered.offset(1).all()) == ids{1, 3});
  CHECK(ordered.offset(1).limit(1).one().id == 1);
  CHECK_FALSE(ordered.limit(0).maybe_one());
  CHECK(ordered.offset(2).count() == 1);
  CHECK(ordered.count() == 3);
  CHECK(b.selects() == 7);
  CHECK_THROWS_WITH(ordered.limit(-1).all(), Contains("limit is -1"));
  CHECK_THROWS_AS(ordered.one(), larder::row_count_error);
  CHECK_THROWS_AS(ordered.maybe_one(), larder::row_count_error);
}

TEST_CASE("a long chain of conditions stays flat") {
  blog b{GENERATE(from_range(every_setup()))};
  auto any = col<&post::id> == 0;
  for (int id = 3; id < 500; ++id) any = std::move(any) || col<&post::id> == id;
  CHECK(ids_of(b.posts.where(any).all()) == ids{3});
}

TEST_CASE("writes report what they did") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  CHECK(b.posts.insert({.user_id = 2, .slug = "d"}) == post{4, 2, "d", 0});
  CHECK(b.posts.insert({.id = 50, .user_id = 2, .slug = "e"}).id == 50);
  CHECK(b.posts.find(50)->slug == "e");
  CHECK(b.posts.upsert({50, 1, "f", 5}) == post{50, 1, "f", 5});
  CHECK(*b.posts.find(50) == post{50, 1, "f", 5});
  CHECK(b.posts.upsert({60, 1, "g", 6}).id == 60);
  CHECK(b.posts.update({60, 1, "g", 6}));
  CHECK_FALSE(b.posts.update({61, 1, "h", 6}));
  CHECK(b.posts.remove(60));
  CHECK_FALSE(b.posts.remove(60));
  CHECK(b.posts.update_where(col<&post::user_id> == 2, larder::set<&post::likes>(7),
                             larder::set<&post::user_id>(1)) == 2);
  CHECK(*b.posts.find(3) == post{3, 1, "c", 7});
  CHECK_THROWS_AS(b.posts.insert({.slug = "a"}), soci::soci_error);
}

TEST_CASE("insert_many stores all its rows or none, and leaves other rows cached") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  b.posts.find(1);
  CHECK(b.posts.find(5) == nullptr);
  CHECK(ids_of(b.posts.insert_many({{.slug = "d"}, {.slug = "e"}})) == ids{4, 5});
  CHECK(b.posts.insert_many(std::vector<post>{}).empty());
  b.selects();
  CHECK(b.posts.find(1)->slug == "a");
  CHECK(b.posts.find(5)->slug == "e");
  CHECK(b.selects() == 1);
  CHECK_THROWS_AS(b.posts.insert_many({{.slug = "f"}, {.slug = "a"}}), soci::soci_error);
  CHECK(b.posts.select().count() == 5);
}

struct fan {
  std::int64_t id{};
  std::int64_t likes{};
};

constexpr auto mapping(larder::type<fan> /*unused*/) {
  return larder::table("fans", larder::key("id", &fan::id), larder::column("likes", &fan::likes));
}

TEST_CASE("a view is read through a repository, and an insert that it cannot take throws") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  b.db.execute(
      "CREATE VIEW fans AS SELECT user_id AS id, sum(likes) AS likes FROM posts GROUP BY 1");
  const larder::repository<fan> fans{b.db};
  CHECK(fans.find(1)->likes == 30);
  CHECK_THROWS_WITH(fans.insert({9, 1}), Catch::Contains("view"));
  CHECK_THROWS_WITH(fans.insert_many({{8, 1}, {9, 1}}), Catch::Contains("view"));
  if (!b.is.is_sqlite()) return;
  b.db.execute(
      "CREATE TRIGGER adds INSTEAD OF INSERT ON fans BEGIN "
      "INSERT INTO posts(user_id, slug, likes) VALUES (NEW.id, 'z', NEW.likes); END");
  fans.insert({9, 1});
  CHECK(fans.find(9)->likes == 1);
}

struct narrow_user {
  int id{};
  std::string name{};
};

constexpr auto mapping(larder::type<narrow_user> /*unused*/) {
  return larder::table("users", larder::key("id", &narrow_user::id).generated(),
                       larder::column("name", &narrow_user::name));
}

TEST_CASE("an insert whose generated key does not fit says that the row was stored") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  b.db.execute("INSERT INTO users VALUES (5000000000, 'far')");
  if (!b.is.is_sqlite())
    b.db.run("SELECT setval(pg_get_serial_sequence('users', 'id'), 5000000000)");
  const larder::repository<narrow_user> users{b.db};
  const auto count = b.db.query<int>("SELECT count(*) FROM users");
  CHECK_THROWS_WITH(users.insert({}),
                    Catch::Contains("does not fit int") && Catch::Contains("was stored"));
  CHECK(count.one() == 4);
  CHECK_THROWS_WITH(users.insert_many({{}, {}}), !Catch::Contains("was stored"));
  CHECK(count.one() == 4);
}

TEST_CASE("find_by survives writes to other rows, and follows its own") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  const auto id_of = [&](const char* slug) {
    const auto found = b.posts.find_by<&post::slug>(slug);
    return found ? found->id : 0;
  };
  CHECK(ids{id_of("a"), id_of("z")} == ids{1, 0});
  b.posts.update({2, 1, "y", 0});
  b.posts.insert({.slug = "x"});
  b.selects();
  CHECK(ids{id_of("a"), id_of("z")} == ids{1, 0});
  CHECK(b.selects() == 0);

  b.db.execute("UPDATE posts SET likes = 11 WHERE id = 1");
  CHECK(b.posts.find_by<&post::slug>("a")->likes == 11);
  b.posts.update({1, 1, "z", 0});
  CHECK(ids{id_of("a"), id_of("z")} == ids{0, 1});
}

TEST_CASE("composite keys, text keys and null tests") {
  world w{GENERATE(from_range(every_setup()))};
  INFO(w.is);
  w.data().define(
      "CREATE TABLE seats(number INTEGER, hall TEXT, holder TEXT, PRIMARY KEY(number, hall))");
  const larder::repository<seat> seats{w.open()};
  seats.insert_many({{"east", 1, "ann"}, {"east", 2, {}}, {"west", 1, {}}});

  CHECK(seats.find("east", 1)->holder == "ann");
  CHECK(seats.find(std::tuple{"west", 1})->holder == std::nullopt);
  CHECK(seats.find({"east", 1})->holder == "ann");
  CHECK_FALSE(seats.remove({"north", 1}));
  seats.upsert({"west", 1, "bob"});
  w.selects();
  const auto found = seats.find_many({{"west", 1}, {"north", 1}, {"east", 1}});
  CHECK(found[0]->holder == "bob");
  CHECK(found[1] == nullptr);
  CHECK(found[2]->holder == "ann");
  CHECK(seats.find("west", 1)->holder == "bob");
  CHECK(w.selects() == 1);

  CHECK(seats.where(col<&seat::holder>.is_null()).one().number == 2);
  CHECK(seats.where(col<&seat::holder> != std::nullopt).count() == 2);
  CHECK(seats.update_where(col<&seat::holder> == "ann", larder::set<&seat::holder>(std::nullopt)) ==
        1);
  CHECK(seats.remove("east", 2));
  CHECK(seats.where(col<&seat::holder> == std::optional<std::string>{}).one().number == 1);
}

TEST_CASE("any text is a name, and any text a key") {
  world w{GENERATE(from_range(every_setup()))};
  INFO(w.is);
  w.data().define(R"(CREATE TABLE "a ""b"".c; été"("the key" TEXT PRIMARY KEY, "select" TEXT))");
  const larder::repository<odd> rows{w.open()};
  const std::string key = "x'\r\nflush_all\r\n" + std::string(500, ' ');
  CHECK(rows.find(key) == nullptr);
  CHECK(rows.insert({key, "one"}).key == key);
  CHECK(rows.find(key)->select == "one");
  CHECK(rows.find(key)->select == "one");
  CHECK(w.selects() == 2);
  rows.update({key, "two"});
  CHECK(rows.find_many({key})[0]->select == "two");
}

TEST_CASE("find_many keeps the order asked, with one query for all the misses") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  b.posts.find(2);
  b.selects();
  const auto slugs = [&] {
    std::string all;
    for (const auto& found : b.posts.find_many({3, 99, 2, 1, 3})) all += found ? found->slug : "-";
    return all;
  };
  CHECK(slugs() == "c-bac");
  CHECK(b.selects() == 1);
  CHECK(slugs() == "c-bac");
  CHECK(b.posts.find(99) == nullptr);
  CHECK(b.posts.find_many(ids{}).empty());
  CHECK(b.selects() == 0);
  b.db.transact([&] {
    b.posts.remove(2);
    CHECK(slugs() == "c--ac");
  });
  CHECK(slugs() == "c--ac");
  CHECK(b.selects() == 2);
}

TEST_CASE("find_many of 100 ids is one round trip to each server") {
  blog b{{engine::sqlite_wal, GENERATE(store::memcached_alone, store::three_servers)}};
  ids wanted(100);
  std::iota(wanted.begin(), wanted.end(), 1);
  b.posts.find_many(wanted);
  CHECK(b.selects() == 1);
  const auto before = b.db.stats();
  CHECK(b.posts.find_many(wanted)[2]->slug == "c");
  const auto during = b.db.stats() - before;
  CHECK(during.shared_hits == 100);
  CHECK(during.round_trips == 1);
  CHECK(b.selects() == 0);
}

}  // namespace repository
