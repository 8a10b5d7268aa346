#pragma once

#include <larder/convert.hpp>

#include <functional>
#include <string>
#include <utility>

namespace support {

/// Text whose conversion runs `meanwhile`, once. That is after the rows were read, from the
/// database or from memcached, and before they are stored.
struct interrupted {
  static inline thread_local std::function<void()> meanwhile;
  std::string text;
};

}  // namespace support

template <>
struct larder::converter<support::interrupted> {
  static std::string to_sql(const support::interrupted& item) { return item.text; }
  static support::interrupted from_sql(std::string text) {
    if (const auto action = std::exchange(support::interrupted::meanwhile, {})) action();
    return {std::move(text)};
  }
};
