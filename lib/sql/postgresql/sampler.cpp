#include "sql/postgresql/sampler.hpp"

#include <larder/errors.hpp>

#include "sql/postgresql/fence_locks.hpp"
#include "sql/postgresql/fingerprint.hpp"
#include "sql/postgresql/pipeline.hpp"

#include <fmt/core.h>

#include <unordered_map>
#include <utility>

namespace larder::sql::postgresql {
namespace {

constexpr Oid token_row = 1;
constexpr std::uint64_t rows_between_compactions = 2000;
constexpr std::size_t most_uses_noted = 100'000;

// At a stricter level, reading the journal could make other programs' transactions fail.
constexpr const char* own_settings = R"(
SELECT set_config(name, setting, false) AS larder_setting FROM (VALUES
  ('search_path', 'pg_catalog'), ('default_transaction_isolation', 'read committed'),
  ('default_transaction_read_only', 'off'), ('lock_timeout', '1s'), ('statement_timeout', '30s'),
  ('jit', 'off'), ('synchronous_commit', 'off')) AS own(name, setting))";

// The start time tells a copy of the files, which has the same journal, from their later state.
constexpr const char* server_sql = R"(
SELECT concat_ws(' ', 'postgresql', system_identifier, datname) AS larder_identity,
  concat_ws(' ', system_identifier, oid, extract(epoch FROM pg_postmaster_start_time())),
  pg_is_in_recovery()
FROM pg_control_system(), pg_database WHERE datname = current_database())";

}  // namespace

sampler::sampler(exchange& source, const options& user)
    : source_{source}, user_{user}, events_{user.log} {
  connect();
  if (catalog_->home.empty()) {
    throw usage_error{fmt::format(
        "larder is not installed in the database {}, so it could not see other programs' writes. "
        "As the owner of the tables, run: larder install URL",
        PQdb(line_->native()))};
  }
}

void sampler::connect() {
  line_.emplace(source_);
  ask(*line_, own_settings);
  const result server = ask(*line_, server_sql);
  server_run_ = server.text(0, 1);
  is_standby_ = server.truth(0, 2);
  follow_schema();
  const std::lock_guard held{lock_};
  identity_ = server.text();
}

/// False, and logged, if `use` failed. A line that was lost gets one more chance.
template <class Use>
bool sampler::with_line(Use use) {
  const std::lock_guard held{using_line_};
  for (bool is_new = false;;) {
    try {
      is_new = !line_ || !line_->is_open();
      if (is_new) connect();
      use();
      failing_ = false;
      return true;
    } catch (const soci::soci_error& problem) {
      if (!is_new && !line_->is_open()) continue;
      if (is_new) line_.reset();
      if (!std::exchange(failing_, true)) {
        events_.log(log_level::warning,
                    fmt::format("the journal cannot be read: {}", problem.what()));
      }
      return false;
    }
  }
}

void sampler::follow_schema() {
  if (catalog_ && ask_kept(*line_, fingerprint_sql).text() == catalog_->fingerprint) return;
  auto fresh = std::make_shared<const catalog>(*line_, user_);
  const std::lock_guard held{lock_};
  catalog_ = std::move(fresh);
  used_.clear();
}

journal_sample sampler::sample(std::uint64_t cache_identity, bool check_schema) {
  journal_sample found;
  const bool answered = with_line([&] {
    if (check_schema || failing_ || catalog_->home.empty()) follow_schema();
    if (is_standby_)
      is_standby_ = ask_kept(*line_, "SELECT pg_is_in_recovery() AS larder_standby").truth();
    if (is_standby_) {
      found.problem = "the server is a standby, which cannot see writers' locks";
    } else if (catalog_->home.empty()) {
      found.problem = "larder is not installed; run larder install";
    } else {
      found = read_journal(cache_identity);
      compact_if_large(found.rows);
    }
  });
  return answered ? found : journal_sample{.problem = "the journal cannot be read"};
}

journal_sample sampler::read_journal(std::uint64_t cache_identity) {
  // The sums depend on the signature, and that on the epoch, which the same answer may change.
  for (int attempt = 0; attempt < 4; ++attempt) {
    journal_sample found{signing::of(cache_identity, epoch_)};
    const result sums =
        ask_kept(*line_, fmt::format("SELECT * FROM {}.larder_sample($1)", catalog_->home),
                 {base::hex(found.own.signature)});
    std::unordered_map<Oid, std::uint64_t> writes;
    for (int row = 0; row < sums.rows(); ++row) {
      const relation* table = catalog_->find(sums.number(row));
      writes[table != nullptr ? table->family->id : sums.number(row)] +=
          sums.number<std::uint64_t>(row, 1);
      found.rows += sums.number<std::uint64_t>(row, 2);
    }
    if (writes[whole_schema] != announced_changes_) follow_schema();
    announced_changes_ = writes[whole_schema];
    const std::array marks{writes[token_row], announced_changes_};
    epoch_ = base::sha256({server_run_, catalog_->fingerprint, base::bytes_of(marks)})[0] | 1U;
    if (epoch_ != found.own.epoch) continue;

    for (const auto& [id, each] : catalog_->relations) {
      if (each.family->id == id && !each.own.is_view)
        found.sums.push_back({each.family, writes[id]});
    }
    return found;
  }
  return {.problem = "the schema is changing"};
}

void sampler::compact_if_large(std::uint64_t rows) {
  fewest_rows_ = std::min(fewest_rows_, rows);
  if (rows < fewest_rows_ + rows_between_compactions) return;
  fewest_rows_ = rows;
  pipeline commands{*line_};
  commands.once(fmt::format("SELECT {}.larder_compact() AS larder_compacted", catalog_->home));
  commands.end_transaction();
  // The server skips this for a role that does not own the journal, and autovacuum does it later.
  commands.once(
      fmt::format("VACUUM (SKIP_LOCKED, TRUNCATE false) {}.larder_journal", catalog_->home));
  if (const result* failure = commands.try_run()) {
    events_.log(log_level::warning, fmt::format("the journal was not compacted: {}",
                                                PQresultErrorMessage(failure->native())));
  }
}

bool sampler::schema_is_unfenced() {
  bool unfenced = false;
  with_line([&] {
    unfenced = ask_kept(*line_, probe_fences, {array_of(std::array{whole_schema})}).truth();
  });
  return unfenced;
}

std::string sampler::identity() const {
  const std::lock_guard held{lock_};
  return identity_;
}

std::shared_ptr<const catalog> sampler::known_catalog() const {
  const std::lock_guard held{lock_};
  return catalog_;
}

std::shared_ptr<const catalog> sampler::fresh_catalog() {
  return with_line([&] { follow_schema(); }) ? known_catalog() : nullptr;
}

void sampler::note_use(std::uint64_t state, std::span<const Oid> objects) {
  const std::lock_guard held{lock_};
  if (used_.size() > most_uses_noted) used_.clear();
  for (const Oid id : objects) {
    if (used_.emplace(state, id).second) ++doubts_;
  }
}

}  // namespace larder::sql::postgresql
