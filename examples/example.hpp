#pragma once

// What the short examples share: two mapped tables, and a way to show what the cache did.

#include <larder/larder.hpp>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>
#include <string_view>

struct user {
  std::int64_t id{};
  std::string name{};
};

constexpr auto mapping(larder::type<user>) {
  return larder::table("users", larder::key("id", &user::id).generated(),
                       larder::column("name", &user::name));
}

struct post {
  std::int64_t id{};
  std::int64_t user_id{};
  std::string slug{};
  int likes{};
};

constexpr auto mapping(larder::type<post>) {
  return larder::table("posts", larder::key("id", &post::id).generated(),
                       larder::column("user_id", &post::user_id),
                       larder::unique("slug", &post::slug), larder::column("likes", &post::likes));
}

/// A database in memory with the tables and rows of schema/examples.sql.
inline larder::database open_example(larder::options settings = {}) {
  larder::database db{"sqlite3://:memory:", std::move(settings)};
  std::ostringstream schema;
  schema << std::ifstream{EXAMPLE_SCHEMA}.rdbuf();
  db.execute(schema.str());
  return db;
}

/// Runs `read` and prints its answer and how many queries it took. Ends the program if that is not
/// the number expected.
template <class Read>
void show(const larder::database& db, std::string_view label, std::uint64_t expected_queries,
          Read read) {
  const larder::statistics before = db.stats();
  const auto answer = read();
  const std::uint64_t queries = (db.stats() - before).queries;
  std::cout << "  " << std::left << std::setw(44) << label << (queries == 0 ? "hit " : "miss")
            << "  " << queries << " SQL  -> " << answer << '\n';
  if (queries != expected_queries) std::exit(EXIT_FAILURE);
}
