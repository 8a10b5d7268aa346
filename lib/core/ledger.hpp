#pragma once

#include "core/ledger_item.hpp"
#include "core/protocol.hpp"
#include "core/tiers.hpp"
#include "sql/commit_marks.hpp"
#include "sql/engine.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

namespace larder::core {

/// The protocol for an engine that marks each commit. The cache is trusted only while the mark that
/// it has accounted for is the database's. A killed writer, a lost bump and another program all
/// look the same, a gap, and a gap that lasts starts a new epoch.
///
/// The process keeps its own account, for the in-process tier. With memcached, the processes keep
/// one more between them: the `ledger_item`.
class ledger final : public protocol, private sql::commit_listener {
 public:
  ledger(const sql::engine& engine, sql::commit_marks& marks, tiers& cache);

  [[nodiscard]] cache::tick quick_tick(
      const base::pin& held, cache::moment& at,
      std::chrono::milliseconds max_staleness) const noexcept override;
  view current() override;
  void start() override;
  [[nodiscard]] bool must_poll(const cache::counter& source) const override;
  void after_fork() noexcept override;
  std::vector<std::pair<std::string, std::string>> describe() override;

 private:
  /// The ledger item as one round trip found it.
  struct reading {
    std::optional<ledger_item> item;
    bool key_exists = false;
    std::uint64_t cas = 0;

    friend bool operator==(const reading&, const reading&) = default;
  };

  /// A time during which the ledger has stood still behind the database.
  struct gap {
    std::uint64_t stuck_at;
    cache::clock::time_point since;
    cache::clock::time_point next_look;
  };

  void committed(sql::mark before, sql::mark after, const sql::changes& written) noexcept override;
  void lost_track() noexcept override;

  [[nodiscard]] bool is_still(std::uint64_t quick_mark) const;
  [[nodiscard]] std::shared_ptr<const cache::key_space> usable_keys() const;
  [[nodiscard]] view agreed_view() const;
  [[nodiscard]] bool wait_for_own_commit() const;

  std::optional<view> catch_up(const sql::mark_sample& sample);
  bool gap_has_lasted(const ledger_item& behind);
  void account_for_commit(sql::mark before, sql::mark after, const sql::changes& written);
  std::optional<ledger_item> publish(const cache::key_space& keys, sql::mark before,
                                     sql::mark after, std::span<const cache::counter> bumps,
                                     std::string_view everything);
  void replay_up_to(const std::optional<ledger_item>& item, std::string_view why_not);

  /// Runs `requests` and `bumps` as well.
  [[nodiscard]] std::optional<reading> fetch(store::batch requests, const cache::key_space& keys,
                                             std::span<const cache::counter> bumps = {}) const;
  std::optional<reading> store_ledger(const cache::key_space& keys, const reading& old,
                                      store::verb how, const ledger_item& next);
  std::optional<reading> start_epoch(const cache::key_space& keys, const reading& old,
                                     std::uint64_t mark, std::string_view reason);

  const sql::engine& engine_;
  sql::commit_marks& marks_;
  tiers& cache_;

  /// The quick mark up to which the bump log is complete; zero if unknown. Stored after the bumps.
  std::atomic<std::uint64_t> accounted_{0};

  alignas(base::cache_line) std::mutex lock_;
  std::atomic<std::uint64_t> times_lost_{0};
  std::string database_;
  std::uint64_t schema_ = 0;                      // zero if it may have changed
  std::shared_ptr<const cache::key_space> keys_;  // set if `replayed_` is at `accounted_`
  ledger_item replayed_;                          // the bump log has all of its bumps
  std::optional<gap> gap_;
  std::optional<cache::clock::time_point> refused_at_;  // when memcached last would not store it
};

}  // namespace larder::core
