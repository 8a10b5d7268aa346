#pragma once

#include "cache/clock.hpp"
#include "core/protocol.hpp"
#include "core/tiers.hpp"
#include "sql/engine.hpp"
#include "sql/write_journal.hpp"

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <optional>

namespace larder::core {

/// Learns of other programs' writes by sampling the journal, and tells the bump log. Callers take
/// the samples as they need them, so an idle process sends nothing.
class journal_watch {
 public:
  /// A sample is trusted for this long after it was sent, which keeps the promise of 100 ms.
  static constexpr std::chrono::milliseconds trusted_for{95};

  /// From this age one reader takes the next sample, so that the others need not wait for it.
  static constexpr std::chrono::milliseconds renewed_after{70};

  static constexpr std::chrono::milliseconds schema_checked_every{400};

  journal_watch(const sql::engine& engine, sql::write_journal& journal, tiers& cache);

  /// The tick, if the last sample is younger than `age`; else zero. Takes no lock.
  [[nodiscard]] cache::tick tick_within(std::chrono::milliseconds age,
                                        cache::moment& at) const noexcept;

  view for_read() { return no_older_than(trusted_for, renewed_after); }
  view for_write() { return no_older_than(schema_checked_every, schema_checked_every); }

  /// By a sample that is sent after the call began. Threads may share one.
  view as_of_now() { return no_older_than({}, {}); }

  /// By a sample that is sent now, and checks the schema.
  view afresh();

  /// No sample sent before this call will be trusted.
  void drop_sample();

  void after_fork();

  /// Null if memcached is not in use, or does not answer.
  [[nodiscard]] std::shared_ptr<const cache::key_space> keys() const;

  /// The dependency of a table's entries on its sum, under one signature.
  static cache::counter sum_of(const sql::table_info& table, std::uint64_t signature);

  [[nodiscard]] std::uint64_t journal_rows() const { return journal_rows_; }

 private:
  view no_older_than(std::chrono::milliseconds limit, std::chrono::milliseconds renewal);
  std::optional<view> sent_after(cache::clock::time_point earliest);
  view take_sample(bool check_schema);
  void account_for(sql::journal_sample sample, view& next);

  const sql::engine& engine_;
  sql::write_journal& journal_;
  tiers& cache_;

  /// When the sample that the bump log is complete for was sent. Stored after the bumps.
  std::atomic<cache::clock::time_point> trusted_since_{};
  std::atomic<std::uint64_t> journal_rows_{0};

  alignas(base::cache_line) std::mutex sampling_;
  std::uint64_t own_token_;  // the identity of a cache with no memcached
  sql::journal_sample accounted_;
  view accounted_view_;
  cache::clock::time_point schema_checked_;

  std::mutex publishing_;  // taken after `sampling_`
  view latest_;
  cache::clock::time_point sent_;
  cache::clock::time_point dropped_;
};

}  // namespace larder::core
