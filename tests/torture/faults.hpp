#pragma once

#include "torture/arena.hpp"

#include <cstddef>
#include <vector>

namespace torture {

struct fault {
  const char* name;

  /// False if there was nothing to act on, so that it does not count.
  bool (*strike)(arena&);

  std::size_t copies_in_a_round = 1;

  /// Whether some process is left without a memcached server.
  bool is_outage = false;
};

/// The faults that apply to this arena's engine.
std::vector<fault> faults_for(const arena& where);

/// Every fault at least once, shuffled. Outages come together at the end, so that for much of the
/// time all processes share one cache and must invalidate it precisely.
std::vector<fault> deal_round(arena& where);

// Faults in what a server holds.
bool delete_counters(arena& where, const support::memcached_server& server);
bool corrupt_counters(arena& where, const support::memcached_server& server);
bool corrupt_entries(arena& where, const support::memcached_server& server);
bool harm_bookkeeping(arena& where, const support::memcached_server& server);
bool overfill(arena& where, const support::memcached_server& server);

}  // namespace torture
