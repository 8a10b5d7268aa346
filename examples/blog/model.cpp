#include "model.hpp"

#include <larder/install.hpp>

#include <fmt/core.h>

namespace blog {
namespace {

constexpr auto schema = R"(
  CREATE TABLE IF NOT EXISTS posts (id {0} PRIMARY KEY, title TEXT NOT NULL, body TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS comments (
    id {0} PRIMARY KEY, post_id BIGINT NOT NULL REFERENCES posts, body TEXT NOT NULL);
  CREATE INDEX IF NOT EXISTS comments_by_post ON comments (post_id))";

larder::database open(const std::string& url, larder::options settings) {
  larder::install(url);  // PostgreSQL needs it before the first open.
  // A new comment then leaves the other posts' comments in the cache.
  settings.scopes = {"comments.post_id"};
  larder::database db{url, std::move(settings)};

  // A real service would do this in a migration.
  db.execute(fmt::format(schema, url.starts_with("sqlite3://") ? "INTEGER" : "BIGSERIAL"));
  larder::install(url);  // The new tables need their triggers.
  return db;
}

}  // namespace

model::model(const std::string& url, larder::options settings)
    : db{open(url, std::move(settings))} {}

}  // namespace blog
