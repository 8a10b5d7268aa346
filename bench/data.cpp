#include "data.hpp"

#include <fmt/core.h>

namespace bench {
namespace {

larder::options with_store(store kind, larder::options settings) {
  static int caches = 0;
  if (kind != store::in_process && settings.memcached.empty()) {
    settings.memcached = {memcached().address()};
  }
  if (kind == store::memcached_alone) settings.local_bytes = 0;
  if (settings.prefix == "larder") settings.prefix = fmt::format("bench{}", ++caches);
  settings.cache_timeout = std::chrono::seconds{5};
  return settings;
}

}  // namespace

dataset::dataset(support::engine kind)
    : source_{support::test_database::create(kind)}, url_{source_->url()} {
  const bool is_sqlite = kind != support::engine::postgresql;
  if (is_sqlite) url_ = url_.insert(url_.find('/') + 2, "db=") + " synchronous=NORMAL";
  source_->define(fmt::format(
      R"(
    CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, email TEXT UNIQUE, age INTEGER,
                       score DOUBLE PRECISION, joined TEXT);
    CREATE TABLE posts(id INTEGER PRIMARY KEY, user_id INTEGER, title TEXT, body TEXT,
                       likes INTEGER, posted TEXT);
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {0} * {1})
    INSERT INTO posts SELECT i, (i - 1) / {1} + 1, 'Post number ' || i, {2}, i % 97, {3} FROM n;
    INSERT INTO users SELECT id, 'User ' || id, 'user' || id || '@example.com', 18 + id % 60,
                             id / 7.0, posted FROM posts WHERE id <= {0};
    CREATE INDEX posts_by_user ON posts(user_id); {4})",
      user_count, posts_each, is_sqlite ? "hex(randomblob(20))" : "md5(i::text) || 'ABCDEF01'",
      is_sqlite ? "datetime(1700000000 + i, 'unixepoch')"
                : "to_timestamp(1700000000 + i)::timestamp::text",
      is_sqlite ? "" : "ANALYZE"));
}

const dataset& read_only_data() {
  static const dataset data;
  return data;
}

const dataset& written_data() {
  static const dataset data;
  return data;
}

support::memcached_server& memcached() {
  static support::memcached_server server{{"-m", "2048"}};
  return server;
}

cached::cached(const dataset& data, store kind, larder::options settings)
    : db{data.url(), with_store(kind, std::move(settings))} {}

using soci::into, soci::use;

uncached::uncached(const dataset& data)
    : sql_{data.url()},
      find_{(sql_.prepare << user_by_id, use(id_), into(user_.id), into(user_.name),
             into(user_.email), into(user_.age), into(user_.score), into(user_.joined))},
      posts_of_{(sql_.prepare << posts_of_user, use(id_), into(post_.id), into(post_.user_id),
                 into(post_.title), into(post_.body), into(post_.likes), into(post_.posted))},
      between_{(sql_.prepare << posts_between, use(id_), use(high_), into(post_.id),
                into(post_.user_id), into(post_.title), into(post_.body), into(post_.likes),
                into(post_.posted))},
      update_user_{(sql_.prepare << set_age, use(number_), use(id_))},
      update_post_{(sql_.prepare << set_likes, use(number_), use(id_))} {}

const user& uncached::find(long long id) {
  id_ = id;
  find_.execute(true);
  find_.fetch();  // Or the statement stays open, and holds back the connection's next commit.
  return user_;
}

const std::vector<post>& uncached::fetch_posts(soci::statement& select) {
  std::size_t count = 0;
  for (bool more = select.execute(true); more; more = select.fetch()) {
    if (count == posts_.size()) posts_.emplace_back();
    posts_[count++] = post_;
  }
  posts_.resize(count);
  return posts_;
}

const std::vector<post>& uncached::posts_of(long long user_id) {
  id_ = user_id;
  return fetch_posts(posts_of_);
}

const std::vector<post>& uncached::between(long long low, long long high) {
  id_ = low;
  high_ = high;
  return fetch_posts(between_);
}

void uncached::update_user(long long id, int age) {
  id_ = id;
  number_ = age;
  update_user_.execute(true);
}

void uncached::update_post(long long id, int likes) {
  id_ = id;
  number_ = likes;
  update_post_.execute(true);
}

}  // namespace bench
