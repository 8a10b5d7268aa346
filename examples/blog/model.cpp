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

larder::options with_scope(larder::options settings) {
  // A new comment then leaves the other posts' comments in the cache.
  settings.scopes = {"comments.post_id"};
  return settings;
}

}  // namespace

model::model(const std::string& url, larder::options settings)
    : db{url, with_scope(std::move(settings))} {
  // A real service would do this in a migration.
  const bool is_sqlite = url.starts_with("sqlite3://");
  db.execute(fmt::format(schema, is_sqlite ? "INTEGER" : "BIGSERIAL"));
  if (!is_sqlite) larder::install(url);
}

}  // namespace blog
