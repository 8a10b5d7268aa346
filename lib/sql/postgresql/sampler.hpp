#pragma once

#include <larder/options.hpp>

#include "base/events.hpp"
#include "sql/postgresql/catalog.hpp"
#include "sql/postgresql/line.hpp"
#include "sql/write_journal.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>

namespace larder::sql::postgresql {

/// Reads the journal and the catalog, on a line of its own that no user's setting or transaction
/// ever reaches.
class sampler final : public write_journal {
 public:
  /// Connects. Throws `usage_error` if larder is not installed in the database.
  sampler(exchange& source, const options& user);

  void report_to(fence_listener& listener) override { listener_ = &listener; }
  journal_sample sample(std::uint64_t cache_identity, bool check_schema) override;
  bool schema_is_unfenced() override;
  [[nodiscard]] std::uint64_t doubts() const override { return doubts_; }

  [[nodiscard]] fence_listener& listener() const { return *listener_; }

  /// The cluster and the database's name, which outlast a restart.
  [[nodiscard]] std::string identity() const;

  /// The latest that was read.
  [[nodiscard]] std::shared_ptr<const catalog> known_catalog() const;

  /// As committed now. Null if the server cannot be asked.
  std::shared_ptr<const catalog> fresh_catalog();

  /// An analysis under the connection state `state` has used these objects. One that is made and
  /// dropped between two samples would otherwise leave its entries behind.
  void note_use(std::uint64_t state, std::span<const Oid> objects);

 private:
  template <class Use>
  bool with_line(Use use);
  void connect();
  void follow_schema();
  journal_sample read_journal(std::uint64_t cache_identity);
  void compact_if_large(std::uint64_t rows);

  exchange& source_;
  const options& user_;
  base::events events_;
  fence_listener* listener_ = nullptr;
  std::atomic<std::uint64_t> doubts_{0};

  std::mutex using_line_;
  std::optional<line> line_;
  std::string server_run_;
  bool is_standby_ = false;
  bool failing_ = false;
  std::uint64_t epoch_ = 0;
  std::uint64_t announced_changes_ = 0;
  std::uint64_t fewest_rows_ = 0;  // since the last compaction

  mutable std::mutex lock_;  // taken after `using_line_`
  std::string identity_;
  std::shared_ptr<const catalog> catalog_;
  std::set<std::pair<std::uint64_t, Oid>> used_;
};

}  // namespace larder::sql::postgresql
