#pragma once

#include "cache/local_entry.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace larder::cache {

/// S3-FIFO (Yang and others, SOSP 2023). A new entry waits in a small queue and reaches the main
/// one only if it is read again, there or soon after leaving, so a scan cannot flush what is hot.
/// A hit only raises a small number in the entry, so it needs no lock. Not thread-safe otherwise.
class eviction_queues {
 public:
  static void note_use(const local_entry& entry) {
    constexpr std::uint8_t most = 3;
    const std::uint8_t uses = entry.uses_.load(std::memory_order_relaxed);
    if (uses < most) entry.uses_.store(uses + 1, std::memory_order_relaxed);
  }

  /// `replaced`, if any, had the same key and hands on its standing.
  void add(local_entry& entry, const local_entry* replaced);
  void remove(local_entry& entry);

  /// The entry to remove next. There must be one.
  local_entry& choose_victim();

  [[nodiscard]] std::size_t bytes() const { return small_.bytes + main_.bytes; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  struct queue {
    local_entry* oldest = nullptr;
    local_entry* newest = nullptr;
    std::size_t bytes = 0;
  };

  void push(local_entry& entry, bool to_main);
  std::uint32_t& ghost_of(const local_entry& entry);

  queue small_;
  queue main_;
  std::size_t size_ = 0;
  std::vector<std::uint32_t> ghosts_;  // hashes of entries that left the small queue unread
};

}  // namespace larder::cache
