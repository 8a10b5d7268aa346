#pragma once

#include <larder/detail/buffer.hpp>
#include <larder/options.hpp>

#include "base/events.hpp"
#include "base/hash.hpp"
#include "cache/counter.hpp"
#include "cache/key_space.hpp"
#include "cache/local_tier.hpp"
#include "cache/proven_generations.hpp"
#include "store/batch.hpp"
#include "store/cluster.hpp"

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace larder::cache {

std::int64_t unix_milliseconds();

/// Every way in which a look-up in memcached can end.
enum class finding : std::uint8_t {
  unknown,
  confirmed,     ///< The generations in `held` are still current.
  hit,           ///< `rows`, `dependencies` and `expires` are the entry's.
  must_fill,     ///< `dependencies` now has generations to store with the rows.
  being_filled,  ///< The same, but another reader holds the lease.
  unreachable,
};

/// One entry to look up, and then perhaps to store.
struct probe {
  base::digest request{};
  std::uint64_t placement = 0;

  /// The first is the namespace that the entry lives in, unless `is_fragment`.
  std::vector<dependency> dependencies;

  /// A remembered object has more dependencies than are known beforehand.
  bool is_fragment = false;
  bool wants_lease = false;

  /// The generations of a copy in the process. While they hold, the entry is not fetched.
  std::vector<dependency> held;

  finding outcome = finding::unknown;
  detail::row_set rows;
  std::int64_t expires = 0;  ///< Unix milliseconds, or zero.
  std::string lease;         ///< The mark of whoever holds it.
  bool holds_lease = false;
};

/// What a reader knows without asking memcached.
struct knowledge {
  const journal_sums* sums = nullptr;

  /// A tick at which the bump log had every bump of any table's counters; zero if it never has.
  tick complete_at = 0;
};

/// Entries and generations in memcached. No call throws for a fault of the servers.
class shared_tier {
 public:
  shared_tier(const options& settings, std::string layout, const bump_log& log,
              base::events& events);

  /// The keys of `database` on the servers that answer now; null if none does. The same pointer
  /// comes back until the identity changes.
  std::shared_ptr<const key_space> keys(std::string_view database);

  [[nodiscard]] store::batch new_batch(const key_space& keys) { return {*servers_, keys.fleet()}; }
  std::vector<server_status> status() { return servers_->status(); }

  /// Sets the outcome of each probe. Hits take one round trip once the process has seen their
  /// namespace's generation.
  void look_up(const key_space& keys, std::span<probe* const> probes, knowledge known);

  /// Stores the rows of those that `worth_storing`, and gives up any leases.
  void finish(const key_space& keys, std::span<probe* const> worth_storing,
              std::span<probe* const> all);

  /// Sets each generation to the current one, or zero if it is missing. Seeds nothing.
  [[nodiscard]] bool read(const key_space& keys, std::span<dependency> dependencies);

  /// Ends the counters' generations. True once every server involved has applied the bumps.
  [[nodiscard]] bool bump(const key_space& keys, std::span<const counter> counters);

  /// The same, and runs the gets in `requests` in its first round trip.
  [[nodiscard]] bool bump(const key_space& keys, std::span<const counter> counters,
                          store::batch& requests);

  /// In a forked child: leaves the parent's connections to it, and opens others.
  void after_fork();

 private:
  friend class lookup;

  void connect();

  /// The generation last seen for counters that hash here. A wrong guess costs a round trip.
  std::atomic<std::uint64_t>& guess(const counter& source) {
    return guesses_[source.id() % guesses_.size()];
  }
  void add_bump(store::batch& requests, const key_space& keys, const counter& source);
  void note_dependencies(const probe& fragment);

  const options& settings_;
  std::string layout_;
  base::events& events_;
  std::unique_ptr<store::cluster> servers_;
  std::vector<std::atomic<std::uint64_t>> guesses_;
  proven_generations proven_;
  local_tier fragment_dependencies_;  // what each remembered object last depended on

  std::mutex keys_lock_;
  std::string database_;
  std::shared_ptr<const key_space> keys_;
};

}  // namespace larder::cache
