#pragma once

#include <larder/options.hpp>

#include <atomic>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>

namespace larder::base {

/// Where the lower layers report what no caller should be troubled with.
class events {
 public:
  explicit events(std::function<void(log_level, std::string_view)> sink) : sink_{std::move(sink)} {}

  void log(log_level level, std::string_view message) const noexcept {
    try {
      if (sink_) sink_(level, message);
    } catch (...) {
      // A failing logger must not fail a commit that has already happened.
    }
  }

  void cache_error(std::string_view message) noexcept {
    ++cache_errors_;
    log(log_level::warning, message);
  }

  void round_trip() noexcept { round_trips_.fetch_add(1, std::memory_order_relaxed); }

  [[nodiscard]] std::uint64_t cache_errors() const { return cache_errors_; }
  [[nodiscard]] std::uint64_t round_trips() const { return round_trips_; }

 private:
  std::function<void(log_level, std::string_view)> sink_;
  std::atomic<std::uint64_t> cache_errors_{0};
  std::atomic<std::uint64_t> round_trips_{0};
};

}  // namespace larder::base
