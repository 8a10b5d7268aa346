#pragma once

#include "base/hash.hpp"

#include <array>
#include <cstdint>
#include <string_view>

namespace larder::soci_backend {

/// A few requests, by their hashes. It may forget one, and costs nothing until one is added.
class request_set {
 public:
  void add(std::string_view request) {
    const std::uint64_t hash = base::hash(request);
    hashes_[hash % hashes_.size()] = hash;
    is_used_ = true;
  }

  void remove(std::string_view request) {
    if (has(request)) hashes_[base::hash(request) % hashes_.size()] = 0;
  }

  [[nodiscard]] bool has(std::string_view request) const {
    if (!is_used_) return false;
    const std::uint64_t hash = base::hash(request);
    return hashes_[hash % hashes_.size()] == hash;
  }

 private:
  std::array<std::uint64_t, 64> hashes_{};
  bool is_used_ = false;
};

}  // namespace larder::soci_backend
