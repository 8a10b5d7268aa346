#pragma once

#include "soci_backend/soci_version.hpp"

#include <cstddef>
#include <vector>

namespace larder::soci_backend {

/// A program's variable, as SOCI passes it to a backend.
struct variable {
  void* data = nullptr;
  exchange_type type{};
  bool is_vector = false;

  /// The part of a vector that takes part. With no `end`, or zero in it, that is all the rest.
  std::size_t begin = 0;
  std::size_t* end = nullptr;

  /// Returns `act(vector)`.
  template <class Act>
  decltype(auto) with_vector(Act act) const {
    return with_plain_type(type, [&]<class T>(std::type_identity<T>) {
      return act(*static_cast<std::vector<T>*>(data));
    });
  }

  [[nodiscard]] std::size_t length() const {
    if (!is_vector) return 1;
    const std::size_t whole = with_vector([](const auto& items) { return items.size(); });
    const std::size_t last = end != nullptr && *end != 0 ? *end : whole;
    if (begin > last || last > whole) throw usage_error{"the range is not inside its vector"};
    return last - begin;
  }
};

}  // namespace larder::soci_backend
