#pragma once

// Lets readers follow pointers with no lock and no shared write. Whoever unlinks something ends the
// era, and frees it once no reader is pinned in that era or an earlier one.

#include "base/thread_slot.hpp"

#include <atomic>
#include <cstdint>

namespace larder::base {

extern constinit std::atomic<std::uint64_t> current_era;

/// Nothing reachable while this lives is freed. Pins do not nest, and must not wait for a lock.
/// Load shared pointers under it with the default (sequentially consistent) order.
class pin {
 public:
  pin() : slot_{this_thread()} { slot_.pinned_era = current_era.load(); }
  pin(const pin&) = delete;
  pin& operator=(const pin&) = delete;
  ~pin() { slot_.pinned_era.store(0, std::memory_order_release); }

  [[nodiscard]] std::uint32_t thread_number() const { return slot_.number; }

 private:
  thread_slot& slot_;
};

/// Returns the era that ended.
std::uint64_t end_era();

/// Whether every reader that was pinned when `era` ended has left.
bool era_is_over(std::uint64_t era);

/// Waits until no reader can still see what was unlinked before the call.
void wait_for_readers();

}  // namespace larder::base
