#include "cache/bump_log.hpp"

#include <algorithm>
#include <bit>
#include <new>

namespace larder::cache {

// calloc leaves the pages untouched until a bump lands on them.
bump_log::bump_log(std::size_t bytes)
    : mask_{std::bit_floor(std::max(bytes / sizeof(bucket), std::size_t{16})) - 1},
      memory_{std::calloc(mask_ + 2, sizeof(bucket)), &std::free} {
  if (!memory_) throw std::bad_alloc{};
  void* start = memory_.get();
  std::size_t room = (mask_ + 2) * sizeof(bucket);
  buckets_ = static_cast<bucket*>(std::align(alignof(bucket), this->bytes(), start, room));
}

tick bump_log::last_bump(std::uint64_t id) const {
  const bucket& home = buckets_[id & mask_];
  for (const way& each : home.ways) {
    if (each.id.load(std::memory_order_acquire) == id) {
      return each.bumped.load(std::memory_order_acquire);
    }
  }
  return home.forgotten.load(std::memory_order_acquire);
}

bool bump_log::unchanged(std::span<const std::uint64_t> counter_ids, tick since) const {
  return everything_bumped_.load(std::memory_order_acquire) <= since &&
         std::ranges::all_of(counter_ids, [&](std::uint64_t id) { return last_bump(id) <= since; });
}

void bump_log::bump(std::span<const std::uint64_t> counter_ids) {
  const std::lock_guard lock{writing_};
  const tick next = now() + 1;
  for (const std::uint64_t id : counter_ids) {
    bucket& home = buckets_[id & mask_];
    auto* place = std::ranges::find_if(home.ways, [&](const way& each) { return each.id == id; });
    if (place == home.ways.end()) {
      place = std::ranges::min_element(home.ways, {},
                                       [](const way& each) { return each.bumped.load(); });
      // First, so that a reader who no longer finds the old id finds its tick here.
      home.forgotten.store(place->bumped.load(), std::memory_order_release);
    }
    place->bumped.store(next, std::memory_order_release);
    place->id.store(id, std::memory_order_release);
  }
  // Last, so that a reader who has the new tick sees all its bumps.
  now_.store(next, std::memory_order_release);
}

void bump_log::bump_everything() {
  const std::lock_guard lock{writing_};
  const tick next = now() + 1;
  everything_bumped_.store(next, std::memory_order_release);
  now_.store(next, std::memory_order_release);
}

}  // namespace larder::cache
