#pragma once

#include <larder/stats.hpp>

#include "base/thread_slot.hpp"

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace larder::core {

/// The counts of one statement.
class tally {
 public:
  explicit tally(std::uint16_t number) : number_{number} {}

  [[nodiscard]] std::uint16_t number() const { return number_; }

  /// Threads count on different cache lines, so that hits on one key scale. The number must be the
  /// calling thread's own.
  void local_hit(std::uint32_t thread_number) {
    constexpr auto relaxed = std::memory_order_relaxed;
    stripe& line = stripes_[thread_number % stripes_.size()];
    if (thread_number < stripes_.size()) {
      line.owners_hits.store(line.owners_hits.load(relaxed) + 1, relaxed);
    } else {
      line.guests_hits.fetch_add(1, relaxed);
    }
  }
  void shared_hit() { ++shared_hits_; }
  void miss() { ++misses_; }
  void write() { ++writes_; }
  void bypass(std::string_view reason, std::uint64_t reads = 1);
  void shadow_check(bool matched);
  void query(std::chrono::nanoseconds took);

  /// Counts a query from `start_query` to `end_query`.
  struct timing {
    std::chrono::steady_clock::time_point began;
    int weight;  ///< How many queries it stands for. With none, the clock is not read.
  };
  [[nodiscard]] timing start_query() const;
  void end_query(const timing& started);

  /// No figure is ever less than in an earlier snapshot.
  [[nodiscard]] counts snapshot() const;

 private:
  friend class tallies;

  struct alignas(base::cache_line) stripe {
    std::atomic<std::uint64_t> owners_hits{0};  // one thread's, so it needs no locked instruction
    std::atomic<std::uint64_t> guests_hits{0};
  };

  std::array<stripe, 8> stripes_;
  std::atomic<std::uint64_t> shared_hits_{0};
  std::atomic<std::uint64_t> misses_{0};
  std::atomic<std::uint64_t> writes_{0};
  std::atomic<std::uint64_t> queries_{0};
  std::atomic<std::int64_t> query_time_{0};
  std::uint16_t number_;

  mutable std::mutex lock_;
  counts rare_;
  mutable std::uint64_t hits_priced_ = 0;
  mutable std::chrono::nanoseconds time_saved_{0};
  std::vector<std::string> tables_;  // under the registry's lock
};

/// All of a database's counts, in bounded memory.
class tallies {
 public:
  tallies();

  /// The tally lives as long as the registry. `tables` is empty until the statement is analysed.
  tally& for_statement(std::string_view outline, const std::vector<std::string>& tables = {});
  [[nodiscard]] tally& at(std::uint16_t number) const { return *all_[number]; }

  void committed(std::string_view table, std::size_t bumps);
  void new_epoch(std::string_view reason);

  [[nodiscard]] statistics snapshot() const;

 private:
  static constexpr std::size_t most_statements = 1000;
  static constexpr std::size_t most_variants = 4000;
  static constexpr std::size_t most_tables = 4000;

  tally& add();

  mutable std::mutex lock_;
  std::vector<std::unique_ptr<tally>> all_;  // sized once, so that `at` needs no lock
  std::size_t used_ = 0;
  /// An outline has one tally, and a variant for each further set of tables that it has read.
  std::map<std::string, std::vector<tally*>, std::less<>> by_outline_;
  std::map<std::string, counts, std::less<>> written_;
  std::map<std::string, std::uint64_t> epochs_;
};

}  // namespace larder::core
