#pragma once

#include "cache/counter.hpp"
#include "cache/key_space.hpp"
#include "store/batch.hpp"

#include <cstdint>
#include <memory_resource>
#include <unordered_map>

namespace larder::cache {

/// The generations that one call has read from memcached, over one or more batches.
class generations {
 public:
  explicit generations(const key_space& keys, const journal_sums* sums = nullptr)
      : keys_{keys}, sums_{sums} {}

  /// Adds a get, unless the counter has been asked for already, or is a journal's sum.
  void ask(store::batch& requests, const counter& source);

  /// Gives a fresh random generation to a counter that was found missing or malformed, and asks
  /// for it again, since another reader may get there first. Does nothing for any other.
  void seed_if_missing(store::batch& requests, const counter& source);

  /// Takes the answers, once the batch has run.
  void collect(store::batch& requests);

  [[nodiscard]] bool was_asked(const counter& source) const { return known_.contains(source.id()); }

  /// Zero if it is missing. Between `seed_if_missing` and `collect`, the seed that was offered.
  [[nodiscard]] std::uint64_t of(const counter& source) const;

 private:
  struct state {
    std::uint64_t generation = 0;
    std::size_t answer = 0;
    bool awaited = false;
    bool malformed = false;
  };

  const key_space& keys_;
  const journal_sums* sums_;
  std::array<std::byte, 512> first_bytes_;
  std::pmr::monotonic_buffer_resource memory_{first_bytes_.data(), first_bytes_.size()};
  std::pmr::unordered_map<std::uint64_t, state> known_{&memory_};
};

/// Adds the command that ends a counter's generation. A missing counter needs none: it will be
/// seeded afresh, and by a reader who then sees the write.
void bump(store::batch& requests, const key_space& keys, const counter& source);

}  // namespace larder::cache
