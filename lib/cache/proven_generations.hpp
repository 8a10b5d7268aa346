#pragma once

#include "base/hash.hpp"
#include "cache/bump_log.hpp"
#include "cache/counter.hpp"
#include "cache/key_space.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <vector>

namespace larder::cache {

/// Generations that the process has read from memcached, and the ticks at which it did. While the
/// bump log shows no later bump, an entry that has such a generation is right, so a hit need not
/// ask for the counter again. Only for counters whose every bump reaches the log. Takes no lock.
class proven_generations {
 public:
  explicit proven_generations(const bump_log& log) : log_{log}, slots_(slot_count) {}

  /// `read_at` is a tick from before the generation was read.
  void note(const key_space& keys, const dependency& read, tick read_at) {
    slot& place = slots_[read.source.id() % slot_count];
    place.generation.store(read.generation, std::memory_order_relaxed);
    place.read_at.store(read_at, std::memory_order_relaxed);
    place.check.store(check_of(keys, read, read_at), std::memory_order_relaxed);
  }

  /// Zero if it is not known, or may have ended.
  [[nodiscard]] std::uint64_t of(const key_space& keys, const counter& source) const {
    const slot& place = slots_[source.id() % slot_count];
    const dependency known{source, place.generation.load(std::memory_order_relaxed)};
    const tick read_at = place.read_at.load(std::memory_order_relaxed);
    const bool holds =
        place.check.load(std::memory_order_relaxed) == check_of(keys, known, read_at) &&
        log_.unchanged(std::array{source.id()}, read_at);
    return holds ? known.generation : 0;
  }

 private:
  static constexpr std::size_t slot_count = std::size_t{1} << 16U;

  struct slot {
    std::atomic<std::uint64_t> generation;
    std::atomic<tick> read_at;
    std::atomic<std::uint64_t> check;  // fails for another counter's slot, and for a torn one
  };

  static std::uint64_t check_of(const key_space& keys, const dependency& read, tick read_at) {
    const std::array words{keys.identity(), read.source.id(), read.generation, read_at};
    return base::hash(base::bytes_of(words));
  }

  const bump_log& log_;
  std::vector<slot> slots_;
};

}  // namespace larder::cache
