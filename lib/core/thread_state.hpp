#pragma once

#include <larder/detail/shape.hpp>

#include "cache/local_entry.hpp"

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace larder::core {

class context;
class conversation;
class recording;

/// A thread's own reference counts for the objects that it reads over and over. Threads that share
/// one count on a hot key are slower together than one alone.
class hot_objects {
 public:
  detail::object share(const cache::local_entry& entry) {
    const detail::object& value = entry.value();
    const auto address = reinterpret_cast<std::uintptr_t>(value.get());
    slot& place = slots_[(address * 0x9E3779B97F4A7C15) >> 60U];
    // The proxy keeps its object alive, so an equal address is the same object.
    if (place.proxy.get() == value.get() && value) return place.proxy;
    place.sightings = place.candidate == address ? place.sightings + 1 : 0;
    place.candidate = address;
    if (place.sightings == sightings_to_be_hot && entry.bytes() <= largest) {
      place.proxy = {std::make_shared<padded>(padded{value}), value.get()};
    }
    return value;
  }

 private:
  static constexpr std::uint32_t sightings_to_be_hot = 16;
  static constexpr std::size_t largest = std::size_t{64} << 10U;  // since proxies outlast eviction

  struct padded {
    detail::object value;
    std::array<char, base::cache_line> apart{};
  };
  struct slot {
    detail::object proxy;
    std::uintptr_t candidate = 0;
    std::uint32_t sightings = 0;
  };

  std::array<slot, 16> slots_;
};

/// What this thread is in the middle of, on any database.
class thread_state {
 public:
  static thread_state& get() { return own != nullptr ? *own : make(); }

  /// Whether a hit needs to tell nobody, and no transaction can be open.
  [[nodiscard]] bool is_plain() const { return remembering == nullptr && bindings_.empty(); }

  /// The conversation that this thread's calls on `database` belong to, or null.
  conversation* bound_to(const context& database);
  conversation& bind(context& database);
  void unbind(context& database);

  /// True for about that share of the calls.
  bool draw(double fraction);

  recording* remembering = nullptr;  ///< The innermost `remember`.
  hot_objects hot;

 private:
  struct binding {
    std::weak_ptr<context> owner;
    const context* database;
    conversation* talk;
  };
  struct ending;

  static thread_state& make();
  static constinit thread_local thread_state* own;

  std::vector<binding> bindings_;
  std::uint64_t random_ = 0;
};

}  // namespace larder::core
