#pragma once

#include "base/era.hpp"
#include "base/hash.hpp"
#include "cache/eviction_queues.hpp"
#include "cache/local_entry.hpp"

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace larder::cache {

/// Entries in the process, within a byte budget. A look-up takes no lock and writes to no line that
/// other keys share; changes take one lock.
class local_tier {
 public:
  explicit local_tier(std::size_t budget);
  local_tier(const local_tier&) = delete;
  local_tier& operator=(const local_tier&) = delete;
  ~local_tier();

  [[nodiscard]] bool enabled() const { return budget_ > 0; }

  /// The entry stays valid while the pin lives. Whether it is still right is the caller's question.
  /// Its value may be lent.
  [[nodiscard]] const local_entry* find(const base::pin& /*held*/, local_key key) const {
    const std::uint32_t hash = hash_of(key);
    const local_entry* entry = search(hash, key);
    // While the table grows, a chain may lead away from an entry that is there.
    if (entry == nullptr) entry = search_after_growth(hash, key);
    if (entry != nullptr) eviction_queues::note_use(*entry);
    return entry;
  }

  /// Replaces any entry with the same key. False if the entry is too large to keep.
  bool insert(local_entry::owner entry);

  /// For what needs no validation: the object under `key`, or null.
  template <class T>
  [[nodiscard]] std::shared_ptr<const T> get(local_key key) const {
    const base::pin held;
    const local_entry* entry = find(held, key);
    return entry != nullptr ? std::static_pointer_cast<const T>(entry->value()) : nullptr;
  }
  void put(local_key key, detail::decoded content) {
    insert(local_entry::make(key, std::move(content), {}, 0, 0, nullptr));
  }

  struct usage {
    std::size_t entries;
    std::size_t bytes;
    std::uint64_t evictions;
  };
  [[nodiscard]] usage used() const;

  [[nodiscard]] std::uint32_t hash_of(local_key key) const {
    return static_cast<std::uint32_t>(base::hash(key.bytes, seed_ + key.space));
  }

 private:
  using table = std::vector<std::atomic<local_entry*>>;

  /// Unlinked, but perhaps still in a reader's hands.
  struct retired {
    std::vector<local_entry::owner> entries;
    std::unique_ptr<table> buckets;
    std::size_t bytes = 0;
    std::uint64_t era = 0;
  };

  [[nodiscard]] local_entry* search(std::uint32_t hash, local_key key) const {
    const table& buckets = *buckets_.load();
    local_entry* entry = buckets[hash & (buckets.size() - 1)].load();
    for (; entry != nullptr; entry = entry->next_in_bucket_.load()) {
      entry->prefetch();
      if (entry->hash_ == hash && entry->space_ == key.space && entry->key_bytes() == key.bytes)
        break;
    }
    return entry;
  }

  [[nodiscard]] const local_entry* search_after_growth(std::uint32_t hash, local_key key) const;
  static void link(table& buckets, local_entry& entry);
  void retire(local_entry& entry);
  void grow();
  [[nodiscard]] std::vector<retired> collect();
  static void release_values(std::span<retired> unreachable);

  // Random, so that strangers cannot aim their keys at one bucket.
  const std::uint64_t seed_ = base::random_word();
  const std::size_t budget_;
  std::atomic<table*> buckets_;
  std::atomic<bool> growing_{false};

  alignas(base::cache_line) mutable std::mutex writing_;
  eviction_queues queues_;
  retired unlinked_;
  std::deque<retired> waiting_;
  std::uint64_t evictions_ = 0;
};

}  // namespace larder::cache
