#pragma once

#include <larder/install.hpp>
#include <larder/larder.hpp>

#include "support/memcached_server.hpp"
#include "support/postgres_database.hpp"

#include <soci/session.h>
#include <catch2/catch.hpp>

#include <chrono>
#include <string>
#include <string_view>

namespace postgresql {

using namespace std::chrono_literals;
using namespace support;
using Catch::Contains;

/// A database with t(id, v) = (1, a), (2, b) and u(id, t_id, n) = (1, 1, 10), and memcached.
struct stage {
  /// `more` is run before larder is installed and opened.
  explicit stage(const std::string& more = "", postgres_server& server = shared_postgres());

  /// `base` with this stage's cache, and with selects counted.
  larder::options options(larder::options base = {});

  /// Like another process of the same service.
  larder::database open(larder::options base = {}) {
    return larder::database{data.url(), options(std::move(base))};
  }

  /// How many selects the server has answered since the last call.
  std::uint64_t selects();

  /// A connection that larder knows nothing of.
  [[nodiscard]] soci::session plain() const;

  /// Whether some connection comes to wait for a lock.
  [[nodiscard]] bool someone_waits() const;

  postgres_database data;
  std::string prefix;
  std::uint64_t selects_seen = 0;
  larder::database db;
};

/// Rows split by commas and cells by slashes, then what the cache did: `1/a,2/b hit`.
std::string shown(const larder::answer& got);

template <class... Args>
std::string ask(const larder::sql_runner& on, std::string_view sql, const Args&... args) {
  return shown(on.run(sql, args...));
}

/// The rows, once two reads have agreed and the second was a hit. Otherwise both answers.
std::string twice(const larder::answer& first, const larder::answer& second);

template <class... Args>
std::string cached(const larder::sql_runner& on, std::string_view sql, const Args&... args) {
  const larder::answer first = on.run(sql, args...);
  return twice(first, on.run(sql, args...));
}

std::string on_another_thread(const larder::database& db, const char* sql);

/// How many fences are held.
std::string fences(const stage& s);

/// SQL that makes a role which can log in, unless the cluster has it already.
std::string role(const std::string& name);

inline constexpr const char* first_row = "SELECT v FROM t WHERE id = 1";

}  // namespace postgresql
