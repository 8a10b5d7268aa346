#include "support/blog.hpp"

#include <catch2/catch.hpp>

namespace bad_setup {

using namespace support;
using Catch::Contains;

enum fault { no_table, no_column, no_key, not_unique, twice };

template <fault Fault>
struct wrong {
  std::int64_t id{};
  std::int64_t other{};
};

template <fault Fault>
constexpr auto mapping(larder::type<wrong<Fault>>) {
  const auto id = larder::key(Fault == no_key ? "user_id" : "id", &wrong<Fault>::id);
  const char* other = Fault == no_column ? "lieks" : Fault == twice ? "id" : "likes";
  if constexpr (Fault == not_unique) {
    return larder::table("posts", id, larder::unique(other, &wrong<Fault>::other));
  } else {
    return larder::table(Fault == no_table ? "psots" : "posts", id,
                         larder::column(other, &wrong<Fault>::other));
  }
}

template <fault Fault>
void check_refused(blog& b, const char* cause) {
  using table = larder::repository<wrong<Fault>>;
  CHECK_THROWS_AS(table{b.db}.find(1), larder::mapping_error);
  CHECK_THROWS_WITH(table{b.db}.select().all(), Contains(cause));
  CHECK_THROWS_WITH(table{b.db}.update({1, 0}), Contains(cause));
  CHECK_THROWS_WITH(table{b.db}.remove(1), Contains(cause));
}

TEST_CASE("a mapping that does not match its table is refused, and changes nothing") {
  blog b{GENERATE(from_range(every_setup()))};
  INFO(b.is);
  check_refused<no_table>(b, "psots, which does not exist");
  check_refused<no_column>(b, "posts.lieks, but the table has: id, user_id, slug, likes");
  check_refused<no_key>(b, "key (user_id) is neither the primary key");
  check_refused<not_unique>(b, "posts.likes unique, but it has no unique index");
  check_refused<twice>(b, "names id twice");
  CHECK(b.db.query<int>("SELECT sum(likes) FROM posts").one() == 60);
}

TEST_CASE("a repository may be made before its table, and notices a dropped column") {
  world w{GENERATE(from_range(every_setup()))};
  INFO(w.is);
  const larder::database db = w.open();
  const larder::repository<user> users{db};
  CHECK_THROWS_AS(users.find(1), larder::mapping_error);
  db.execute("CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, spare TEXT)");
  users.insert({1, "ann"});
  CHECK(users.find(1)->name == "ann");
  db.execute("ALTER TABLE users DROP COLUMN name");
  CHECK_THROWS_WITH(users.find(1), Contains("name"));
}

TEST_CASE("bad URLs, addresses and options name their cause") {
  const auto open = [](const char* url, const larder::options& settings = {}) {
    return larder::database{url, settings};
  };
  CHECK_THROWS_WITH(open("app.db"), Contains("sqlite3://app.db"));
  CHECK_THROWS_WITH(open("oracle://user=a password=secret"),
                    Contains("oracle") && !Contains("secret"));
  CHECK_THROWS_WITH(open("sqlite3://"), Contains("names no file"));
  CHECK_THROWS_WITH(open("sqlite3://no/such/folder/app.db"), Contains("no/such/folder/app.db"));

  constexpr const char* memory = "sqlite3://:memory:";
  for (const char* address : {"", ":11211", "127.0.0.1:0", "127.0.0.1:86846", "127.0.0.1:x", "a b",
                              "127.0.0.1:1,127.0.0.1:2", "[::1", "tcp://127.0.0.1"}) {
    INFO(address);
    CHECK_THROWS_WITH(open(memory, {.memcached = {address}}), Contains("bad memcached address"));
  }
  CHECK_THROWS_WITH(open(memory, {.prefix = "a b"}), Contains("options.prefix"));
  CHECK_THROWS_WITH(open(memory, {.ttl = larder::lifetime{-1}}), Contains("options.ttl"));
  CHECK_THROWS_WITH(open(memory, {.scopes = {"posts"}}), Contains("table.column"));
  CHECK_THROWS_WITH(open(memory, {.pool_size = 0}), Contains("options.pool_size"));
  CHECK_THROWS_WITH(open(memory, {.shadow_fraction = 2}), Contains("options.shadow_fraction"));

  const blog b{{engine::sqlite_wal, store::in_process}};
  CHECK_THROWS_WITH(b.open({.scopes = {"posts.usr_id"}}), Contains("no column named usr_id"));
}

}  // namespace bad_setup
