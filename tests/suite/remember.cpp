#include "support/blog.hpp"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include <map>
#include <set>
#include <thread>

namespace remembering {

using namespace support;
using namespace std::chrono_literals;
using larder::col;

/// A remembered function that counts its runs.
template <class Compute>
struct fragment {
  const larder::database& db;
  std::string name;
  Compute compute;
  larder::policy settings{};
  int runs = 0;

  auto operator()() {
    return db.remember(name, settings, [this] { return ++runs, compute(); });
  }
};
template <class Compute, class... More>
fragment(const larder::database&, const char*, Compute, More...) -> fragment<Compute>;

TEST_CASE("remember depends on all that it read, inner hits and nested calls included") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  fragment name{b.db, "name", [&] { return b.users.find(1)->name; }};
  fragment page{b.db, "page",
                [&] { return name() + ':' + std::to_string(b.posts.find(1)->likes); }};
  name();
  b.posts.find(1);
  b.selects();
  CHECK(page() == "ann:10");
  CHECK(page() == "ann:10");
  CHECK(b.selects() == 0);

  b.users.update({2, "rob"});
  b.posts.update({2, 1, "b", 0});
  CHECK(page() == "ann:10");
  CHECK(page.runs == 1);

  b.posts.update({1, 1, "a", 11});
  CHECK(page() == "ann:11");
  CHECK(name.runs == 1);
  b.users.update({1, "anne"});
  CHECK(page() == "anne:11");
  CHECK(page.runs == 3);
  CHECK(b.selects() == 2);

  b.data().outside("UPDATE users SET name = 'annie'");
  CHECK(page() == "annie:11");
}

TEST_CASE("another process gets a remembered object, and ends it by writing") {
  blog b{GENERATE(from_range(shared_setups()))};
  INFO(b.is);
  const larder::database other = b.open();
  const auto total = [](const larder::database& db) {
    return fragment{db, "total",
                    [&db] { return db.query<int>("SELECT sum(likes) FROM posts").one(); }};
  };
  auto ours = total(b.db);
  auto theirs = total(other);
  CHECK(ours() == 60);
  CHECK(theirs() == 60);
  CHECK(theirs.runs == 0);
  other.execute("DELETE FROM posts WHERE id = 1");
  CHECK(ours() == 50);
  CHECK(theirs() == 50);
  CHECK(ours.runs + theirs.runs == 2);
}

TEST_CASE("remember stores nothing that it cannot vouch for") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  const larder::database elsewhere{"sqlite3://:memory:"};
  std::function<void()> inside;
  SECTION("a read that bypassed") {
    inside = [&] { b.db.query("SELECT random() FROM users").all(); };
  }
  SECTION("a write") {
    inside = [&] { b.db.execute("DELETE FROM posts WHERE id = 99"); };
  }
  SECTION("a transaction") {
    inside = [&] { b.db.transact([&] { b.posts.find(1); }); };
  }
  SECTION("another database") {
    inside = [&] { elsewhere.query("SELECT 1").all(); };
  }
  SECTION("an error that it caught") {
    inside = [&] { CHECK_THROWS(b.db.query("SELECT * FROM late").all()); };
  }
  SECTION("a write that came between two reads") {
    inside = [&] {
      const int likes = b.posts.find(1)->likes;
      std::thread{[&] { b.posts.update({1, 1, "a", likes + 1}); }}.join();
      b.posts.find(1);
    };
  }
  fragment inner{b.db, "inner", [&] { return inside(), 1; }};
  fragment outer{b.db, "outer", [&] { return inner(); }};
  CHECK(outer() + outer() == 2);
  CHECK(inner.runs == 2);
}

TEST_CASE("an exception is never cached, nor is what a transaction computed") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  bool failing = true;
  fragment likes{b.db, "likes", [&] {
                   if (failing) throw std::runtime_error{"not now"};
                   return b.posts.find(1)->likes;
                 }};
  CHECK_THROWS_WITH(likes(), "not now");
  failing = false;
  CHECK(likes() == 10);
  b.db.execute("BEGIN; UPDATE posts SET likes = 0");
  CHECK(likes() == 0);
  b.db.execute("ROLLBACK");
  CHECK(likes() == 10);
  CHECK(likes.runs == 3);
}

struct summary {
  std::string title;
  std::map<std::string, double> scores;
  friend bool operator==(const summary&, const summary&) = default;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(summary, title, scores)

struct tagged_user {
  std::int64_t id{};
  std::string tag{};  // not in the mapping
  friend bool operator==(const tagged_user&, const tagged_user&) = default;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(tagged_user, id, tag)
constexpr auto mapping(larder::type<tagged_user>) {
  return larder::table("users", larder::key("id", &tagged_user::id));
}

TEST_CASE("remember takes strings, scalars, structs, containers and JSON types") {
  blog b{{engine::sqlite_wal, GENERATE(store::in_process, store::memcached_alone)}};
  const auto round_trips = [&](auto original) {
    fragment same{b.db, "one name for all types", [&] { return original; }};
    const bool on_a_miss = same() == original;
    return on_a_miss && same() == original && same.runs == 1;
  };
  CHECK(round_trips(std::string{"\xff\0a", 3}));
  CHECK(round_trips(UINT64_MAX));
  CHECK(round_trips(false));
  CHECK(round_trips(0.1));
  CHECK(round_trips(std::optional<std::optional<int>>{std::in_place}));
  CHECK(round_trips(post{1, 2, "s", 3}));
  CHECK(round_trips(std::vector<user>{{1, "a"}, {2, ""}}));
  CHECK(round_trips(std::vector<bool>{true, false}));
  CHECK(round_trips(std::map<std::string, std::set<int>>{{"a", {1, 2}}, {"b", {}}}));
  CHECK(round_trips(std::tuple{1, std::string{"x"}, std::array{1.5, 2.5}}));
  CHECK(round_trips(nlohmann::json{{"a", {1, nullptr}}}));
  CHECK(round_trips(std::vector<summary>{{"t", {{"a", 0.1}}}}));
  CHECK(round_trips(tagged_user{1, "kept"}));

  fragment results{b.db, "results", [&] {
                     return std::tuple{b.users.find(1), b.users.find(9), b.posts.select().all()};
                   }};
  results();
  const auto [ann, nobody, posts] = results();
  CHECK(ann->name == "ann");
  CHECK(nobody == nullptr);
  CHECK(ids_of(posts) == ids{1, 2, 3});
  CHECK(results.runs == 1);
}

TEST_CASE("invalidate_namespace ends its queries and fragments in every process, and no others") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  const larder::database other = b.is.cache == store::in_process ? b.db : b.open();
  const auto in = [&](const char* name) { return b.posts.select().in_namespace(name).count(); };
  fragment own{b.db, "own", [] { return 1; }, larder::policy{}.in_namespace("user:1")};
  fragment built{b.db, "built", [&] { return in("user:1"); }};
  const auto read_all = [&] { return in("user:1") + in("user 2\r\n") + own() + built(); };
  CHECK(read_all() == 10);
  CHECK(read_all() == 10);
  CHECK(b.selects() == 2);

  other.invalidate_namespace("user:1");
  CHECK(read_all() == 10);
  CHECK(read_all() == 10);
  CHECK(b.selects() == 1);
  CHECK(own.runs == 2);
  CHECK(built.runs == 2);

  other.execute("DELETE FROM posts WHERE id = 1");
  CHECK(read_all() == 7);
}

TEST_CASE("a fragment ends with the first lifetime of what it read") {
  blog b{{engine::sqlite_wal, GENERATE(store::in_process, store::memcached_alone)}};
  fragment count{b.db, "count", [&] { return b.posts.select().ttl(30ms).count(); }};
  CHECK(count() == 3);
  std::this_thread::sleep_for(40ms);
  CHECK(count() == 3);
  CHECK(count.runs == 2);
}

}  // namespace remembering
