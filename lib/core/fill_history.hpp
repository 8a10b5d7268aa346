#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>

namespace larder::core {

/// What recent fills have shown not to be worth waiting for. These are hints in fixed memory: a
/// wrong one costs time, never a right answer.
class fill_history {
 public:
  /// Whether the key's last fill could not be stored. Nobody should wait for its next one.
  [[nodiscard]] bool was_futile(std::uint32_t key_hash) const {
    return futile_[key_hash % slots] == key_hash;
  }

  void note_fill(std::uint32_t key_hash, bool stored) {
    if (!stored || was_futile(key_hash)) futile_[key_hash % slots] = stored ? 0 : key_hash;
  }

  /// Whether running a query again would cost less than a lease on it, or a vain look in memcached.
  [[nodiscard]] bool is_quick(std::chrono::nanoseconds fill) const {
    return fill < vain_look_.load(std::memory_order_relaxed);
  }

  /// The estimate falls at once and rises slowly, so that a stall makes no slow query look quick.
  void note_vain_look(std::chrono::nanoseconds took) {
    const auto usual = vain_look_.load(std::memory_order_relaxed);
    vain_look_.store(std::clamp(took, shortest_wait, usual + usual / 8), std::memory_order_relaxed);
  }

  /// Counts a quick refill of one of a statement's entries, and says whether it should look in
  /// memcached. While no other process fills them first, only a few do, to notice when one starts.
  [[nodiscard]] bool next_refill_is_shared(std::uint16_t statement) {
    const std::uint32_t since_hit =
        refills_since_hit_[statement % slots].fetch_add(1, std::memory_order_relaxed);
    return since_hit < patience || since_hit % look_every == 0;
  }

  void note_refill_hit(std::uint16_t statement) { refills_since_hit_[statement % slots] = 0; }

 private:
  static constexpr std::size_t slots = 1024;
  static constexpr std::uint32_t patience = 256;
  static constexpr std::uint32_t look_every = 32;

  /// For another's fill, however near memcached is.
  static constexpr std::chrono::nanoseconds shortest_wait = std::chrono::microseconds{100};

  std::atomic<std::chrono::nanoseconds> vain_look_{shortest_wait};
  std::array<std::atomic<std::uint32_t>, slots> futile_{};
  std::array<std::atomic<std::uint32_t>, slots> refills_since_hit_{};
};

}  // namespace larder::core
