#pragma once

#include "base/thread_slot.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <span>

namespace larder::cache {

/// The process's own clock. It moves on each time that the process learns of a change.
using tick = std::uint64_t;

/// The generations of the in-process tier. A counter's generation here is the tick of its last
/// bump, so an entry needs only the tick at which it was known to be right, and a row that nobody
/// wrote needs no counter at all. Reads take no lock.
///
/// The log has a fixed size. When it forgets a bump, entries that have not been checked since then
/// may be dropped without need; none is ever kept wrongly.
class bump_log {
 public:
  explicit bump_log(std::size_t bytes);

  [[nodiscard]] tick now() const { return now_.load(std::memory_order_acquire); }

  /// Whether none of the counters was bumped after `since`.
  [[nodiscard]] bool unchanged(std::span<const std::uint64_t> counter_ids, tick since) const;

  void bump(std::span<const std::uint64_t> counter_ids);
  void bump_everything();

  [[nodiscard]] std::size_t bytes() const { return (mask_ + 1) * sizeof(bucket); }

 private:
  struct way {
    std::atomic<std::uint64_t> id;
    std::atomic<tick> bumped;
  };
  struct alignas(base::cache_line) bucket {
    std::array<way, 3> ways;
    std::atomic<tick> forgotten;  // the latest bump that has left this bucket
  };

  [[nodiscard]] tick last_bump(std::uint64_t id) const;

  std::size_t mask_;
  std::unique_ptr<void, decltype(&std::free)> memory_;
  bucket* buckets_;
  std::atomic<tick> now_{1};
  std::atomic<tick> everything_bumped_{0};
  std::mutex writing_;
};

}  // namespace larder::cache
