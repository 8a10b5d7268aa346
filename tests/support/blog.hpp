#pragma once

// The tables that most tests use.

#include <larder/larder.hpp>

#include "support/world.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace support {

struct user {
  std::int64_t id{};
  std::string name{};

  friend bool operator==(const user&, const user&) = default;
};

constexpr auto mapping(larder::type<user> /*unused*/) {
  return larder::table("users", larder::key("id", &user::id).generated(),
                       larder::column("name", &user::name));
}

struct post {
  std::int64_t id{};
  std::int64_t user_id{};
  std::string slug{};
  int likes{};

  friend bool operator==(const post&, const post&) = default;
};

constexpr auto mapping(larder::type<post> /*unused*/) {
  return larder::table("posts", larder::key("id", &post::id).generated(),
                       larder::column("user_id", &post::user_id),
                       larder::unique("slug", &post::slug), larder::column("likes", &post::likes));
}

using ids = std::vector<std::int64_t>;

template <class Rows>
ids ids_of(const Rows& rows) {
  ids all;
  for (const auto& each : rows) all.push_back(each.id);
  return all;
}

/// Users 1 (ann) and 2 (bob). Posts 1 and 2 are ann's and post 3 is bob's; their slugs are a, b and
/// c, and they have 10, 20 and 30 likes.
struct blog : world {
  explicit blog(setup chosen, const larder::options& settings = {})
      : world{chosen}, db{(define_tables(), open(settings))}, users{db}, posts{db} {}

  larder::database db;
  larder::repository<user> users;
  larder::repository<post> posts;

 private:
  void define_tables() const {
    data().define(R"(
      CREATE TABLE users(id {serial}, name TEXT NOT NULL);
      CREATE TABLE posts(id {serial}, user_id BIGINT NOT NULL, slug TEXT NOT NULL UNIQUE,
                         likes INTEGER NOT NULL);
      INSERT INTO users(name) VALUES ('ann'), ('bob');
      INSERT INTO posts(user_id, slug, likes) VALUES (1, 'a', 10), (1, 'b', 20), (2, 'c', 30))");
  }
};

}  // namespace support
