#pragma once

#include <larder/options.hpp>

#include "base/events.hpp"
#include "cache/bump_log.hpp"
#include "cache/flights.hpp"
#include "cache/local_tier.hpp"
#include "cache/shared_tier.hpp"
#include "core/fill_history.hpp"
#include "core/tallies.hpp"
#include "sql/changes.hpp"

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace larder::core {

/// The cache of one database, and its counts: what reads and protocols both work on.
struct tiers {
  explicit tiers(const options& settings);

  /// The counters that a commit bumps. Counts them.
  std::vector<cache::counter> bumps_for(const sql::changes& written);

  void bump_locally(std::span<const cache::counter> counters);

  /// Counts and logs that the whole cache is being dropped.
  void note_epoch(std::string_view reason);

  base::events events;
  tallies counted;
  cache::bump_log log;
  cache::local_tier local;
  cache::flights fills;
  fill_history history;
  std::unique_ptr<cache::shared_tier> shared;  ///< Null without memcached.
};

}  // namespace larder::core
