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

dataset::dataset(const std::string& journal_mode) : sqlite_database{journal_mode} {
  outside(fmt::format(R"(
    CREATE TABLE users(id INTEGER PRIMARY KEY, name TEXT, email TEXT UNIQUE, age INTEGER,
                       score REAL, joined TEXT);
    CREATE TABLE posts(id INTEGER PRIMARY KEY, user_id INTEGER, title TEXT, body TEXT,
                       likes INTEGER, posted TEXT);
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {0} * {1})
    INSERT INTO posts SELECT i, (i - 1) / {1} + 1, 'Post number ' || i, hex(randomblob(20)), i % 97,
                             datetime(1700000000 + i, 'unixepoch') FROM n;
    INSERT INTO users SELECT id, 'User ' || id, 'user' || id || '@example.com', 18 + id % 60,
                             id / 7.0, posted FROM posts WHERE id <= {0};
    CREATE INDEX posts_by_user ON posts(user_id))",
                      user_count, posts_each));
}

std::string dataset::tuned_url() const {
  return fmt::format("sqlite3://db={} synchronous=NORMAL", path());
}

const dataset& read_only_data() {
  static const dataset data;
  return data;
}

support::memcached_server& memcached() {
  static support::memcached_server server{{"-m", "2048"}};
  return server;
}

cached::cached(const dataset& data, store kind, larder::options settings)
    : db{data.tuned_url(), with_store(kind, std::move(settings))} {}

using soci::into, soci::use;

uncached::uncached(const dataset& data)
    : sql_{data.tuned_url()},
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
