#pragma once

#include "cache/counter.hpp"
#include "cache/key_space.hpp"
#include "store/batch.hpp"

#include <cstdint>
#include <memory_resource>
#include <unordered_map>

namespace larder::cache {

/// A random number for a counter to start from.
std::uint64_t fresh_generation();

/// The generations that one call has read from memcached, over one or more batches.
class generations {
 public:
  explicit generations(const key_space& keys, const journal_sums* sums = nullptr)
      : keys_{keys}, sums_{sums} {}

  /// Adds a get, unless the counter has been asked for already, or is a journal's sum.
  void ask(store::batch& requests, const counter& source);

  /// Takes a generation as known without asking, until someone does ask for it.
  void assume(const dependency& proven);
  [[nodiscard]] bool is_assumed(const counter& source) const;

  /// Gives a fresh random generation to a counter that was found missing or malformed, and asks
  /// for it again, since another reader may get there first. Does nothing for any other.
  /// `among_many` lets a row's counter be overwritten, which at worst bumps it without need.
  void seed_if_missing(store::batch& requests, const counter& source, bool among_many);

  [[nodiscard]] bool awaits_any() const;

  /// Takes the answers, once the batch has run.
  void collect(store::batch& requests);

  [[nodiscard]] bool was_asked(const counter& source) const { return known_.contains(source.id()); }

  /// Zero if it is missing. Until `collect`, the seed that was offered or the one assumed.
  [[nodiscard]] std::uint64_t of(const counter& source) const;

 private:
  struct state {
    std::uint64_t generation = 0;
    std::size_t answer = 0;
    bool awaited = false;
    bool malformed = false;
    bool assumed = false;
  };

  const key_space& keys_;
  const journal_sums* sums_;
  std::array<std::byte, 512> first_bytes_;
  std::pmr::monotonic_buffer_resource memory_{first_bytes_.data(), first_bytes_.size()};
  std::pmr::unordered_map<std::uint64_t, state> known_{&memory_};
};

}  // namespace larder::cache
