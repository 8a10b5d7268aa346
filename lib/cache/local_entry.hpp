#pragma once

#include <larder/detail/shape.hpp>

#include "cache/bump_log.hpp"
#include "cache/clock.hpp"
#include "cache/counter.hpp"

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace larder::cache {

/// Keys are compared whole, so no choice of parameters can make two requests share an entry.
struct local_key {
  std::uint32_t space = 0;
  std::string_view bytes;
};

/// What only some entries need, kept apart so that the others stay small.
struct entry_terms {
  clock::time_point expires = never;

  /// With memcached, the dependencies with their generations.
  std::vector<dependency> dependencies{};

  /// Some dependency can change unseen by the bump log, so a hit must ask memcached, unless it
  /// did so less than `max_staleness` ago.
  bool polled = false;
  std::chrono::milliseconds max_staleness{0};
  mutable std::atomic<clock::time_point> polled_at{};

  /// Filling it again would be quicker than taking a lease.
  bool quick_to_fill = false;

  /// Of the rows as the database gave them, for shadow checks.
  std::uint64_t checksum = 0;
};

/// One allocation: this header, the ids of the counters that the entry depends on, and its key.
class local_entry {
 public:
  struct deleter {
    void operator()(local_entry* entry) const;
  };
  using owner = std::unique_ptr<local_entry, deleter>;

  static constexpr std::size_t most_dependencies = 65535;

  /// `right_at` is a tick from before the data was read. `tally` is the caller's to interpret.
  static owner make(local_key key, detail::decoded content, std::span<const dependency> depends_on,
                    tick right_at, std::uint16_t tally, std::unique_ptr<entry_terms> terms);

  [[nodiscard]] const detail::object& value() const { return value_; }
  [[nodiscard]] const entry_terms* terms() const { return terms_.get(); }
  [[nodiscard]] std::uint16_t tally() const { return tally_; }
  [[nodiscard]] std::size_t bytes() const { return std::size_t{charge_} * charge_unit; }
  [[nodiscard]] std::chrono::milliseconds max_staleness() const {
    return terms_ ? terms_->max_staleness : std::chrono::milliseconds{0};
  }

  [[nodiscard]] std::span<const std::uint64_t> counter_ids() const {
    return {reinterpret_cast<const std::uint64_t*>(this + 1), counter_count_};
  }

  /// Whether the entry is unexpired and the log, as of `now`, has no bump that ends it.
  [[nodiscard]] bool is_current(const bump_log& log, tick now, moment& at) const {
    const tick known = right_at_.load(std::memory_order_relaxed);
    if (known < now) {
      if (!log.unchanged(counter_ids(), known)) return false;
      right_at_.store(now, std::memory_order_relaxed);
    }
    return !terms_ || at.is_before(terms_->expires);
  }

  /// Whether a current entry may be served without asking memcached.
  [[nodiscard]] bool needs_no_poll(moment& at) const {
    return !terms_ || !terms_->polled ||
           at.is_within(terms_->max_staleness, terms_->polled_at.load());
  }

 private:
  friend class local_tier;
  friend class eviction_queues;

  static constexpr std::size_t charge_unit = 16;

  local_entry() = default;

  [[nodiscard]] std::string_view key_bytes() const {
    return {reinterpret_cast<const char*>(counter_ids().data() + counter_count_), key_size_};
  }

  /// Asks for all that a hit reads at once, since each part would otherwise wait for the last.
  void prefetch() const {
    __builtin_prefetch(this + 1);
    if (value_) __builtin_prefetch(value_.get());  // Prefetching null is slow.
    if (terms_) __builtin_prefetch(terms_.get());
  }

  // What a hit reads comes last, next to the key.
  local_entry* older_ = nullptr;
  local_entry* newer_ = nullptr;
  std::atomic<local_entry*> next_in_bucket_{nullptr};
  detail::object value_;
  std::unique_ptr<entry_terms> terms_;
  mutable std::atomic<tick> right_at_{0};
  std::uint32_t hash_ = 0;
  std::uint32_t space_ = 0;
  std::uint32_t key_size_ = 0;
  std::uint32_t charge_ = 0;
  std::uint16_t counter_count_ = 0;
  std::uint16_t tally_ = 0;
  mutable std::atomic<std::uint8_t> uses_{0};
  bool in_main_queue_ = false;
};

}  // namespace larder::cache
