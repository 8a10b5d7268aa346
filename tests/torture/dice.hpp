#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <string>

namespace torture {

/// Every choice comes from the run's seed. The order in which processes run does not.
class dice {
 public:
  explicit dice(std::uint64_t seed) : engine{seed} {}

  std::size_t below(std::size_t limit) { return engine() % limit; }
  bool one_in(std::size_t chances) { return below(chances) == 0; }

  /// Bytes that do not compress.
  std::string noise(std::size_t size) {
    std::string bytes;
    while (bytes.size() < size) {
      const std::uint64_t word = engine();
      bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
    }
    return bytes;
  }

  /// One of `choices`, in proportion to its `weight`.
  template <class Choices>
  const auto& weighted(const Choices& choices) {
    std::size_t total = 0;
    for (const auto& each : choices) total += each.weight;
    auto chosen = std::begin(choices);
    for (std::size_t left = below(total); left >= chosen->weight; ++chosen) left -= chosen->weight;
    return *chosen;
  }

  std::mt19937_64 engine;
};

}  // namespace torture
