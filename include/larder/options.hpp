#pragma once

#include <larder/policy.hpp>

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace soci {
class session;
}

namespace larder {

enum class log_level { info, warning, error };

/// What one table does differently from the rest.
struct table_options {
  /// Zero leaves the table uncached. A select over several tables takes the shortest.
  std::optional<lifetime> ttl{};
  std::optional<std::chrono::milliseconds> max_staleness{};
};

/// Checked once, when the database opens. No default ever serves a stale read.
struct options {
  /// Servers as `host`, `host:port`, `[v6]:port` or `/path/of/socket`, in any order. With none,
  /// the cache is in the process alone.
  std::vector<std::string> memcached{};

  /// Starts every memcached key: up to 40 printable ASCII characters, with no spaces.
  std::string prefix = "larder";

  /// The lifetime of an entry whose query and tables give none.
  lifetime ttl = forever;

  /// The in-process tier's budget, bookkeeping included. Zero turns the tier off. One entry may
  /// take half of it.
  std::size_t local_bytes = std::size_t{128} << 20U;

  /// Columns as `table.column`. A select restricted to one value of such a column survives writes
  /// to rows with other values. Each costs a write one or two more bumps.
  std::vector<std::string> scopes{};

  /// How long an in-process entry may be served with no round trip after it was last checked. A
  /// process always sees its own writes. SQLite needs no round trip, so there it affects only
  /// named namespaces.
  std::chrono::milliseconds max_staleness{0};

  /// By table name.
  std::map<std::string, table_options> tables{};

  /// A larger result is returned whole and not cached.
  std::size_t max_entry_bytes = std::size_t{64} << 20U;

  /// The most connections that the pool opens. Each `session` has one more of its own.
  std::size_t pool_size = 16;

  /// How long a call waits for a busy SQLite file, or for a pooled connection.
  std::chrono::milliseconds busy_timeout{5000};

  /// A memcached server that is silent for this long is left out until it answers again.
  std::chrono::milliseconds cache_timeout{150};

  /// How long a reader waits for another's fill of the same entry before it runs the query itself.
  std::chrono::milliseconds fill_timeout{5000};

  /// The share of hits, from 0 to 1, that are run on the database too and compared. See
  /// `counts::shadow_mismatches`.
  double shadow_fraction = 0;

  /// Runs on each new connection, for settings and functions. All connections must get the same.
  std::function<void(soci::session&)> on_connect{};

  /// Gets cache faults, new epochs and shadow mismatches, never a parameter's value. It is called
  /// from any thread, at times under a lock, so it must not call larder.
  std::function<void(log_level, std::string_view)> log{};
};

}  // namespace larder
