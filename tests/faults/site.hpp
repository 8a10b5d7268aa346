#pragma once

#include <larder/larder.hpp>

#include "support/memcached_server.hpp"
#include "support/proxy.hpp"
#include "support/world.hpp"

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace faults {

using support::engine;
using support::memcached_server;
using support::proxy;

enum class tier : std::uint8_t { off, on };

/// For tests that wait out a timeout. A busy machine can pass it too, so they allow for that.
inline constexpr std::chrono::milliseconds impatient{200};
inline constexpr std::chrono::milliseconds patient{60'000};

/// A SQLite file in which posts 1 and 2 have 10 and 20 likes, for tests that bring their own
/// servers.
struct site : support::world {
  explicit site(engine kind = engine::sqlite_wal);

  /// Each is like another process.
  [[nodiscard]] larder::database open_on(std::vector<std::string> addresses, tier local = tier::off,
                                         std::chrono::milliseconds timeout = patient) const;

  /// Whether `db` reads post 1 and the total with no SQL, from now or soon. Every answer on the way
  /// must be right for a post 1 with `expected` likes.
  bool comes_to_hit(const larder::database& db, int expected);
};

/// Depends on the post's own counter.
int likes(const larder::database& db, int id = 1);

/// Depends on `posts:Objects`.
int total(const larder::database& db);

/// Checks both of those, with post 2 as it began.
void check_reads(const larder::database& db, int expected);

void set_likes(const larder::database& db, int count);

/// The one key that ends with `end`.
std::string key_ending(const memcached_server& server, const std::string& end);

}  // namespace faults
