#pragma once

#include <larder/query.hpp>

#include "base/era.hpp"
#include "base/fork.hpp"
#include "base/loan.hpp"
#include "core/context.hpp"
#include "core/thread_state.hpp"

namespace larder::core {

enum class glance : std::uint8_t {
  hit,
  look_further,
  shadow,  ///< Look further, and check a hit against the database.
};

/// The start of every read: an in-process hit that needs no lock, no allocation and no SQL. It
/// applies the same tests to an entry as `read_through`, and leaves every other case to it.
inline glance quick_hit(detail::route to, const cache::local_key& key, detail::object& found) {
  context& database = *to.context;
  thread_state& self = thread_state::get();
  const double shadowed = database.settings.shadow_fraction;
  if (shadowed > 0 && self.draw(shadowed)) return glance::shadow;
  if (!self.is_plain() || base::just_forked() ||
      !database.caching.load(std::memory_order_relaxed) ||
      (to.conversation != nullptr && !to.conversation->is_plain())) {
    return glance::look_further;
  }

  const base::pin held;
  const cache::local_entry* entry = database.cache.local.find(held, key);
  if (entry == nullptr) return glance::look_further;
  cache::moment at;
  const cache::tick now = database.consistency->quick_tick(held, at, entry->max_staleness());
  if (now == 0 || !entry->is_current(database.cache.log, now, at) || !entry->needs_no_poll(at)) {
    return glance::look_further;
  }
  database.cache.counted.at(entry->tally()).local_hit(held.thread_number());
  found = base::lend(held, entry->value());
  return glance::hit;
}

}  // namespace larder::core
