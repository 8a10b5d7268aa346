#pragma once

#include "cache/counter.hpp"
#include "cache/local_entry.hpp"

#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace larder::core {

class context;

/// Collects what this thread reads while it lives, for an entry that is built from those reads.
class recording {
 public:
  explicit recording(const context& database);
  recording(const recording&) = delete;
  recording& operator=(const recording&) = delete;
  ~recording();

  /// Tells the innermost recording, if there is one, of a read that can be cached.
  static void note(const context& database, std::span<const cache::dependency> read,
                   cache::clock::time_point expires);

  /// Tells every open recording that its result cannot be stored. `why` must be a literal.
  static void spoil(std::string_view why) noexcept;

  /// A counter that was seen with two generations is listed with none, so that no other process
  /// and no poll will accept the entry.
  [[nodiscard]] std::span<const cache::dependency> dependencies() const { return dependencies_; }
  [[nodiscard]] cache::clock::time_point expires() const { return expires_; }
  [[nodiscard]] std::string_view spoiled() const { return spoiled_; }

 private:
  const context& database_;
  recording* outer_;
  std::vector<cache::dependency> dependencies_;
  std::unordered_map<std::uint64_t, std::size_t> places_;
  cache::clock::time_point expires_ = cache::never;
  std::string_view spoiled_;
};

}  // namespace larder::core
