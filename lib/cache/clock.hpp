#pragma once

#include <chrono>

namespace larder::cache {

using clock = std::chrono::steady_clock;
inline constexpr clock::time_point never = clock::time_point::max();

/// One time for all of a read's checks. The clock costs as much as the rest of a hit, so it is read
/// once, and only if a check needs it.
class moment {
 public:
  [[nodiscard]] bool is_before(clock::time_point end) { return end == never || time() < end; }

  /// Whether less than `age` has passed since `start`.
  [[nodiscard]] bool is_within(std::chrono::milliseconds age, clock::time_point start) {
    // In milliseconds, since the longest ages do not fit in the clock's units.
    return age.count() > 0 && std::chrono::floor<std::chrono::milliseconds>(time() - start) < age;
  }

 private:
  clock::time_point time() { return time_ != never ? time_ : time_ = clock::now(); }

  clock::time_point time_ = never;
};

}  // namespace larder::cache
