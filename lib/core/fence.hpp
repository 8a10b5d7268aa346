#pragma once

#include "core/journal_watch.hpp"
#include "core/protocol.hpp"
#include "core/tiers.hpp"
#include "sql/engine.hpp"
#include "sql/write_journal.hpp"

#include <atomic>
#include <mutex>
#include <optional>
#include <span>

namespace larder::core {

/// The protocol for a database server. A writer takes the fence on its tables, bumps, and only then
/// commits; the server drops the fence at the commit or at a crash, so nothing is left to do
/// afterwards. A reader notes generations, and stores only if it then finds no fence. Writes that
/// bumped nothing here are seen through the journal.
///
/// The schema is one more namespace, on which every entry depends.
class fence final : public protocol, private sql::fence_listener {
 public:
  fence(const sql::engine& engine, sql::write_journal& journal, tiers& cache);

  [[nodiscard]] cache::tick quick_tick(
      const base::pin& held, cache::moment& at,
      std::chrono::milliseconds max_staleness) const noexcept override;
  view current() override;
  view with_every_write() override { return watch_.as_of_now(); }
  view exact() override { return watch_.afresh(); }
  void start() override { watch_.for_read(); }
  [[nodiscard]] bool must_poll(const cache::counter& source) const override;
  void add_dependencies(const view& trusted, const sql::plan& analysed,
                        std::vector<cache::dependency>& out) const override;
  std::string_view check_plan(const view& trusted,
                              std::span<const cache::dependency> noted) override;
  void after_fork() noexcept override { watch_.after_fork(); }
  std::vector<std::pair<std::string, std::string>> describe() override;

 private:
  /// All that moves before a schema change by this cache is committed.
  struct schema_signs {
    std::uint64_t generation;
    std::uint64_t doubts;

    friend bool operator==(const schema_signs&, const schema_signs&) = default;
  };

  struct schema_check {
    view seen;
    bool settled;  ///< No change that the signs stand for is still to be committed.
  };

  /// What memcached said to some bumps.
  struct receipt {
    std::uint64_t identity;
    std::uint64_t schema_generation;
  };

  void follow_schema() override { watch_.for_write(); }
  sql::signing sign() override;
  void commit(sql::fenced_transaction& ending) override;
  void committed_unseen() override { watch_.afresh(); }

  schema_check check_schema(std::uint64_t generation);
  std::optional<receipt> bump_shared(std::span<const cache::counter> counters);

  sql::write_journal& journal_;
  tiers& cache_;
  journal_watch watch_;
  const cache::counter schema_ = cache::counter::schema();

  std::atomic<std::uint64_t> own_schema_changes_{0};
  std::atomic<std::size_t> unannounced_commits_{0};  // under way, with their bumps unacknowledged

  std::mutex checked_lock_;
  std::optional<schema_signs> checked_;
};

}  // namespace larder::core
