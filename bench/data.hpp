#pragma once

// The generated data, and the ways to read it without larder.

#include <larder/larder.hpp>

#include "support/memcached_server.hpp"
#include "support/test_database.hpp"

#include <soci/soci.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace bench {

inline constexpr std::int64_t user_count = 10'000;
inline constexpr std::int64_t posts_each = 10;

struct user {
  long long id{};
  std::string name{};
  std::string email{};
  int age{};
  double score{};
  std::string joined{};
};

constexpr auto mapping(larder::type<user>) {
  using larder::column;
  return larder::table("users", larder::key("id", &user::id), column("name", &user::name),
                       larder::unique("email", &user::email), column("age", &user::age),
                       column("score", &user::score), column("joined", &user::joined));
}

/// Post n belongs to user (n - 1) / 10 + 1.
struct post {
  long long id{};
  long long user_id{};
  std::string title{};
  std::string body{};
  int likes{};
  std::string posted{};
};

constexpr auto mapping(larder::type<post>) {
  using larder::column;
  return larder::table("posts", larder::key("id", &post::id), column("user_id", &post::user_id),
                       column("title", &post::title), column("body", &post::body),
                       column("likes", &post::likes), column("posted", &post::posted));
}

inline constexpr const char* user_by_id =
    "SELECT id, name, email, age, score, joined FROM users WHERE id = :id";
inline constexpr const char* posts_of_user =
    "SELECT id, user_id, title, body, likes, posted FROM posts WHERE user_id = :id";
inline constexpr const char* posts_between =
    "SELECT id, user_id, title, body, likes, posted FROM posts WHERE id BETWEEN :low AND :high";
inline constexpr const char* set_age = "UPDATE users SET age = :age WHERE id = :id";
inline constexpr const char* set_likes = "UPDATE posts SET likes = :likes WHERE id = :id";

/// A new database with 10,000 users and 100,000 posts.
class dataset {
 public:
  explicit dataset(support::engine kind = support::engine::sqlite_wal);

  /// For larder and SOCI alike. SQLite's has `synchronous=NORMAL`.
  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  std::unique_ptr<support::test_database> source_;
  std::string url_;
};

/// One that no case writes to.
const dataset& read_only_data();

/// One that cases write to, or invalidate.
const dataset& written_data();

support::memcached_server& memcached();

enum class store { in_process, in_front_of_memcached, memcached_alone };

struct cached {
  cached(const dataset& data, store kind, larder::options settings = {});

  larder::database db;
  larder::repository<user> users{db};
  larder::repository<post> posts{db};
};

/// The same reads and writes through SOCI statements that are prepared once and fill reused
/// structs.
class uncached {
 public:
  explicit uncached(const dataset& data);

  const user& find(long long id);
  const std::vector<post>& posts_of(long long user_id);
  const std::vector<post>& between(long long low, long long high);
  void update_user(long long id, int age);
  void update_post(long long id, int likes);

 private:
  const std::vector<post>& fetch_posts(soci::statement& select);

  long long id_ = 0;
  long long high_ = 0;
  int number_ = 0;
  user user_;
  post post_;
  std::vector<post> posts_;
  soci::session sql_;
  soci::statement find_, posts_of_, between_, update_user_, update_post_;
};

}  // namespace bench
