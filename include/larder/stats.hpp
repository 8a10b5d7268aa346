#pragma once

#include <larder/export.hpp>

#include <chrono>
#include <cstdint>
#include <map>
#include <string>

namespace larder {

/// What happened since the database opened. A read is one hit, one miss or one bypass; each key of
/// a `find_many` is a read.
struct LARDER_API counts {
  std::uint64_t hits = 0;         ///< `local_hits + shared_hits`
  std::uint64_t local_hits = 0;   ///< From the in-process tier.
  std::uint64_t shared_hits = 0;  ///< From memcached.
  std::uint64_t misses = 0;
  std::uint64_t bypasses = 0;
  std::uint64_t writes = 0;  ///< Statements that are not reads; for a table, commits that wrote it.
  std::uint64_t queries = 0;  ///< Reads that ran on the database; a batch is one.
  std::uint64_t bumps = 0;    ///< Counters bumped. In total and per table only.
  std::uint64_t shadow_checks = 0;
  std::uint64_t shadow_mismatches = 0;     ///< Hits that differed from the database with no write.
  std::chrono::nanoseconds query_time{0};  ///< Spent on `queries`.
  std::chrono::nanoseconds time_saved{0};  ///< Hits, each at its statement's mean query time.
  std::map<std::string, std::uint64_t> bypass_reasons;

  counts& operator+=(const counts& other);
  counts& operator-=(const counts& other);
};

/// A snapshot. Subtract an earlier one to see what happened in between.
struct LARDER_API statistics : counts {
  std::uint64_t epochs = 0;  ///< Times that the whole cache was dropped.
  std::map<std::string, std::uint64_t> epoch_reasons;
  std::uint64_t cache_errors = 0;  ///< Failed memcached calls and corrupt entries.
  std::uint64_t round_trips = 0;   ///< Waits for memcached; servers asked together count once.
  std::uint64_t evictions = 0;     ///< From the in-process tier.

  /// The in-process tier now. A difference keeps the later figures.
  std::uint64_t local_entries = 0;
  std::uint64_t local_bytes = 0;

  /// A read counts for each table that it depends on.
  std::map<std::string, counts> tables;

  /// By SQL with its literals as `?`. Statements past the first 1,000 count under "(other)".
  std::map<std::string, counts> statements;

  friend LARDER_API statistics operator-(statistics later, const statistics& earlier);
};

}  // namespace larder
