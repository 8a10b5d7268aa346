#include "core/journal_watch.hpp"

#include "base/hash.hpp"

namespace larder::core {

journal_watch::journal_watch(const sql::engine& engine, sql::write_journal& journal, tiers& cache)
    : engine_{engine}, journal_{journal}, cache_{cache}, own_token_{base::random_word()} {}

cache::tick journal_watch::tick_within(std::chrono::milliseconds age,
                                       cache::moment& at) const noexcept {
  const cache::clock::time_point sent = trusted_since_.load(std::memory_order_acquire);
  return sent != cache::clock::time_point{} && at.is_within(age, sent) ? cache_.log.now() : 0;
}

std::shared_ptr<const cache::key_space> journal_watch::keys() const {
  return cache_.shared ? cache_.shared->keys(engine_.identity()) : nullptr;
}

cache::counter journal_watch::sum_of(const sql::table_info& table, std::uint64_t signature) {
  return cache::counter::journal_sums().member(base::hash(table.id, signature));
}

void journal_watch::drop_sample() {
  const std::lock_guard held{publishing_};
  dropped_ = cache::clock::now();
  trusted_since_ = cache::clock::time_point{};
}

void journal_watch::after_fork() {
  own_token_ = base::random_word();
  drop_sample();
}

std::optional<view> journal_watch::sent_after(cache::clock::time_point earliest) {
  const auto usable_keys = keys();
  const std::lock_guard held{publishing_};
  if (sent_ <= std::max(earliest, dropped_) || latest_.keys != usable_keys) return {};
  view recent = latest_;
  recent.now = cache_.log.now();
  return recent;
}

view journal_watch::no_older_than(std::chrono::milliseconds limit,
                                  std::chrono::milliseconds renewal) {
  const auto began = cache::clock::now();
  if (auto recent = sent_after(began - renewal)) return std::move(*recent);
  std::unique_lock turn{sampling_, std::try_to_lock};
  if (!turn) {
    if (auto recent = sent_after(began - limit)) return std::move(*recent);
    turn.lock();
  }
  if (auto recent = sent_after(began - renewal)) return std::move(*recent);
  return take_sample(false);
}

view journal_watch::afresh() {
  const std::lock_guard turn{sampling_};
  return take_sample(true);
}

view journal_watch::take_sample(bool check_schema) {
  view next{.keys = keys()};
  const std::uint64_t identity = next.keys ? next.keys->identity() : cache_.shared ? 0 : own_token_;
  const auto sent = cache::clock::now();
  check_schema = check_schema || sent - schema_checked_ >= schema_checked_every;
  sql::journal_sample sample = journal_.sample(identity, check_schema);
  next.bypass = sample.problem;
  if (check_schema && next.bypass.empty()) schema_checked_ = sent;

  // Together, so that no view has the old sums with a tick from after the bumps for the new.
  const std::lock_guard held{publishing_};
  if (next.bypass.empty()) account_for(std::move(sample), next);
  next.now = cache_.log.now();
  latest_ = next;
  sent_ = sent;
  if (next.bypass.empty() && sent > dropped_) trusted_since_ = sent;
  return next;
}

void journal_watch::account_for(sql::journal_sample sample, view& next) {
  const bool same_epoch = sample.own.epoch == accounted_.own.epoch;
  const bool comparable = same_epoch && sample.own.signature == accounted_.own.signature;
  std::vector<cache::counter> written;
  for (std::size_t i = 0; comparable && i < sample.sums.size(); ++i) {
    if (sample.sums[i].writes == accounted_.sums[i].writes) continue;
    written.push_back(cache::counter::object(sample.sums[i].table->name));
    written.push_back(cache::counter::objects(sample.sums[i].table->name));
  }
  if (!written.empty()) cache_.bump_locally(written);
  if (!comparable) cache_.log.bump_everything();
  if (!same_epoch && accounted_.own.epoch != 0) {
    cache_.note_epoch("the schema changed, or the database was restarted");
  }

  next.epoch = sample.own.epoch;
  next.signature = sample.own.signature;
  // Counted, not hashed: a schema that comes back must not bring back the plans made meanwhile.
  next.schema = accounted_view_.schema + (same_epoch ? 0 : 1);
  next.sums = accounted_view_.sums;
  if (cache_.shared && (!comparable || !written.empty())) {
    auto sums = std::make_shared<cache::journal_sums>();
    for (const auto& [table, writes] : sample.sums) {
      sums->emplace(sum_of(*table, next.signature).id(), writes + 1);  // Zero means unknown.
    }
    next.sums = std::move(sums);
  }
  journal_rows_ = sample.rows;
  accounted_ = std::move(sample);
  accounted_view_ = next;
}

}  // namespace larder::core
