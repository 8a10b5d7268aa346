#include "faults/site.hpp"

#include <catch2/catch.hpp>

namespace faults {

site::site(engine kind) : world{{kind, support::store::in_process}} {
  data().define(R"(
    CREATE TABLE posts(id {serial}, likes INTEGER NOT NULL, picture {blob});
    INSERT INTO posts(likes) VALUES (10), (20))");
}

larder::database site::open_on(std::vector<std::string> addresses, tier local,
                               std::chrono::milliseconds timeout) const {
  larder::options settings = options();
  settings.memcached = std::move(addresses);
  settings.cache_timeout = timeout;
  settings.fill_timeout = std::chrono::seconds{1};
  if (local == tier::off) settings.local_bytes = 0;
  return larder::database{data().url(), settings};
}

bool site::comes_to_hit(const larder::database& db, int expected) {
  const auto hits = [&] {
    selects();
    check_reads(db, expected);
    return selects() == 0;
  };
  return support::eventually(hits, 60);
}

int likes(const larder::database& db, int id) {
  return db.query<int>("SELECT likes FROM posts WHERE id = ?", id).one();
}

int total(const larder::database& db) {
  return db.query<int>("SELECT sum(likes) FROM posts").one();
}

void check_reads(const larder::database& db, int expected) {
  REQUIRE(likes(db) == expected);
  REQUIRE(total(db) == expected + 20);
}

void set_likes(const larder::database& db, int count) {
  db.execute("UPDATE posts SET likes = ? WHERE id = 1", count);
}

std::string key_ending(const memcached_server& server, const std::string& end) {
  std::vector<std::string> keys = server.keys(end);
  std::erase_if(keys, [&](const std::string& key) { return !key.ends_with(end); });
  REQUIRE(keys.size() == 1);
  return keys.front();
}

}  // namespace faults
