#pragma once

// Runs one SOCI program on the native backend and on larder's, and compares all that it saw.

#include <larder/soci.hpp>

#include "support/world.hpp"

#include <fmt/core.h>

#include <functional>
#include <string>
#include <vector>

namespace differential {

/// What a program saw, one line for each thing.
class transcript {
 public:
  template <class... Things>
  void operator()(const Things&... things) {
    lines.push_back((shown(things) + ...));
  }

  /// Notes how `attempt` fails: the error's category and the engine's code.
  void error_of(const std::function<void()>& attempt);

  std::vector<std::string> lines;

 private:
  template <class T>
  static std::string shown(const T& thing) {
    return fmt::format("[{}]", thing);
  }
  template <class T>
  static std::string shown(const std::vector<T>& things) {
    std::string all = "{";
    for (const T& each : things) all += shown(each);
    return all + "}";
  }
  static std::string shown(soci::indicator state);
  static std::string shown(const std::tm& time);
  static std::string shown(const soci::row& cells);
};

using program = std::function<void(soci::session& sql, transcript& saw)>;

/// Each engine with the in-process tier, and SQLite with memcached.
const std::vector<support::setup>& setups();

/// A world with the table `item`, which has five rows. All but the key are NULL in the last.
struct shop : support::world {
  explicit shop(support::setup chosen);
};

/// Runs `body` twice on each backend, each with a `shop` of its own, and requires the same
/// transcripts. The second run meets whatever the first left in the cache.
void same_on_both(support::setup chosen, const program& body);

/// The same for a program that only reads. The second run must not reach the database.
void same_and_cached(support::setup chosen, const program& body);

/// The first column of the first row.
template <class T>
T one(soci::session& sql, const std::string& query) {
  T found{};
  sql << query, soci::into(found);
  return found;
}

}  // namespace differential
