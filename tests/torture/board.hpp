#pragma once

// What all the processes of one run share, in a mapped file: which versions of each row have been
// written and seen, and the counts. Nothing here takes a lock, since any worker may be killed.

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace torture {

using clock = std::chrono::steady_clock;
using version = std::int64_t;
using row_id = std::size_t;

// Rows are numbered across three tables: items, then notes, then the one row of the view `edition`.
inline constexpr row_id item_count = 24;
inline constexpr row_id note_count = 4;
inline constexpr row_id edition_id = item_count + note_count;
inline constexpr row_id row_count = edition_id + 1;

inline constexpr std::uint8_t owner_count = 6;
inline constexpr std::size_t feed_count = 3;
inline constexpr std::size_t worker_count = 3;

/// What one version of a row is like.
struct alignas(4) row_state {
  bool present = true;
  bool by_larder = false;
  std::uint8_t owner = 0;
  std::uint8_t slug = 0;
};

struct row_record {
  std::atomic<int> holder;              ///< Who may write the row now; zero for nobody.
  std::atomic<version> offered;         ///< The latest that a writer has set out to commit.
  std::atomic<version> acknowledged;    ///< The latest whose write returned.
  std::atomic<version> seen;            ///< The latest that was acknowledged, or that anyone read.
  std::atomic<version> seen_by_larder;  ///< The same, among those that larder wrote.
  std::atomic<version> aged;            ///< `seen`, as it was one grace period ago.
  std::array<std::atomic<row_state>, 4096> history;

  std::atomic<row_state>& at(version number) {
    return history[static_cast<std::size_t>(number) % history.size()];
  }
  void note_visible(version number);
};

/// A value outside the database, which a named namespace stands for.
struct feed {
  std::atomic<version> value;
  std::atomic<version> invalidated;  ///< The latest for which `invalidate_namespace` returned.
};

enum class order : std::uint8_t { none, die_writing, die_filling, change_schema, stop };

/// A period of trouble, which may be going on still.
struct trouble {
  std::atomic<clock::time_point> last;

  void note() { last = clock::now(); }
  [[nodiscard]] bool since(clock::time_point then) const { return last.load() >= then; }
};

struct worker_record {
  std::atomic<order> next_order;
  std::atomic<unsigned> missing_servers;  ///< A bit for each that it has left out.
};

/// larder's own counts, summed over the workers.
struct cache_counts {
  std::atomic<std::uint64_t> local_hits, shared_hits, misses, bypasses, epochs;

  [[nodiscard]] std::uint64_t hits() const { return local_hits + shared_hits; }
  [[nodiscard]] std::uint64_t reads() const { return hits() + misses + bypasses; }
};

struct board {
  /// PostgreSQL promises less than SQLite about other programs' writes, and during an outage.
  bool has_grace_period;

  std::array<row_record, row_count> rows;
  std::array<feed, feed_count> feeds;
  std::array<worker_record, worker_count> workers;
  std::atomic<row_id> last_written;
  trouble cache_outage;
  trouble database_outage;

  std::atomic<std::uint64_t> reads, writes, reads_within_grace, errors_in_outage;
  std::atomic<std::uint64_t> stale_reads, lost_writes, other_failures;
  cache_counts with_local_tier, without_local_tier;

  /// Maps the file, which starts as zeros.
  static std::shared_ptr<board> open(const std::string& path);

  [[nodiscard]] std::uint64_t failures() const {
    return stale_reads + lost_writes + other_failures;
  }

  /// Adds to one of the three counts of failures, and prints the first few.
  void fail(std::atomic<std::uint64_t>& count, std::string_view what) const;

  /// Whether any worker has lacked a memcached server since `then`.
  [[nodiscard]] bool cache_was_out_since(clock::time_point then) const;
};

/// Moves `value` up to `least`, and never down.
void raise_to(std::atomic<version>& value, version least);

}  // namespace torture
