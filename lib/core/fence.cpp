#include "core/fence.hpp"

#include "base/hash.hpp"
#include "base/scope_exit.hpp"
#include "cache/generations.hpp"

#include <algorithm>

namespace larder::core {

fence::fence(const sql::engine& engine, sql::write_journal& journal, tiers& cache)
    : journal_{journal}, cache_{cache}, watch_{engine, journal, cache} {
  journal.report_to(*this);
}

cache::tick fence::quick_tick(const base::pin& /*held*/, cache::moment& at,
                              std::chrono::milliseconds max_staleness) const noexcept {
  return watch_.tick_within(std::max(journal_watch::renewed_after, max_staleness), at);
}

view fence::current() {
  // Before the sample: such a commit drops the sample first, and then stops being counted.
  if (unannounced_commits_ != 0 && watch_.keys()) {
    return {.bypass = "memcached has not heard of a commit"};
  }
  return watch_.for_read();
}

bool fence::must_poll(const cache::counter& source) const {
  return !source.is_journal_sum();
}

void fence::add_dependencies(const view& trusted, const sql::plan& analysed,
                             std::vector<cache::dependency>& out) const {
  // In the process, these changes reach entries as bumps of what they depend on already.
  if (!cache_.shared) return;
  out.push_back({schema_});
  for (const auto& table : analysed.reads) {
    out.push_back({journal_watch::sum_of(*table, trusted.signature)});
  }
}

/// A view that has every schema change for which `generation` was bumped, if it is settled.
fence::schema_check fence::check_schema(std::uint64_t generation) {
  const schema_signs signs{generation, own_schema_changes_ + journal_.doubts()};
  std::unique_lock held{checked_lock_};
  const bool known = checked_ == signs;
  held.unlock();
  if (known) return {watch_.for_write(), true};

  // The fence first: a schema read while it is held may be about to change with no further bump.
  const bool unfenced = journal_.schema_is_unfenced();
  view seen = watch_.afresh();
  const bool settled = unfenced && seen.bypass.empty();
  held.lock();
  if (settled) checked_ = signs;
  return {std::move(seen), settled};
}

std::string_view fence::check_plan(const view& trusted, std::span<const cache::dependency> noted) {
  const auto schema =
      std::ranges::find(noted, schema_.id(), [](const auto& each) { return each.source.id(); });
  const std::uint64_t generation = schema != noted.end() ? schema->generation : 0;
  if (cache_.shared && generation == 0) return {};  // No entry is stored without one.
  const auto [seen, settled] = check_schema(generation);
  return settled && seen.schema == trusted.schema ? "" : "the schema is changing";
}

sql::signing fence::sign() {
  const view trusted = watch_.for_write();
  return {trusted.epoch, trusted.signature};
}

std::optional<fence::receipt> fence::bump_shared(std::span<const cache::counter> counters) {
  // A first attempt may only find out that a server was restarted, and readers have moved on.
  for (int attempt = 0; attempt < 2; ++attempt) {
    const auto keys = watch_.keys();
    if (!keys) break;
    store::batch requests = cache_.shared->new_batch(*keys);
    cache::generations found{*keys};
    found.ask(requests, schema_);
    if (!cache_.shared->bump(*keys, counters, requests)) continue;
    found.collect(requests);
    return receipt{keys->identity(), found.of(schema_)};
  }
  return {};
}

void fence::commit(sql::fenced_transaction& ending) {
  const sql::signing signed_as = ending.signed_as();
  const bool changes_schema = !ending.written().everything().empty();
  std::vector<cache::counter> bumps = cache_.bumps_for(ending.written());
  if (changes_schema) bumps.push_back(schema_);
  std::optional<receipt> heard = bump_shared(bumps);

  // Under a newer schema, readers may depend on counters that this writer does not know of.
  const bool outdated =
      !changes_schema && (heard || !cache_.shared) &&
      check_schema(heard ? heard->schema_generation : 0).seen.epoch != signed_as.epoch;
  if (outdated) {
    ending.fence_schema();
    heard = bump_shared({&schema_, 1});
  }

  // After memcached, so that an entry fetched from there meanwhile is dropped as well.
  if (changes_schema || outdated) {
    ++own_schema_changes_;
    cache_.log.bump_everything();
  } else {
    cache_.bump_locally(bumps);
  }

  // The signature tells one cache that it has had the bumps. If it has not, it needs other rows.
  const bool announced =
      !cache_.shared || (heard && sql::signing::of(heard->identity, signed_as.epoch).signature ==
                                      signed_as.signature);
  if (!announced && signed_as.signature != 0) ending.disown();
  if (!announced) ++unannounced_commits_;
  const base::scope_exit afterwards{[&] {
    if (changes_schema || (!announced && watch_.keys())) watch_.drop_sample();
    if (!announced) --unannounced_commits_;
  }};
  ending.commit();
}

std::vector<std::pair<std::string, std::string>> fence::describe() {
  const view now = watch_.afresh();
  std::vector<std::pair<std::string, std::string>> lines{
      {"protocol", "fence and journal"},
      {"journal", std::string{now.bypass.empty() ? "readable" : now.bypass}}};
  if (!now.bypass.empty()) return lines;
  lines.emplace_back("journal rows", std::to_string(watch_.journal_rows()));
  lines.emplace_back("epoch", base::hex(now.epoch));
  return lines;
}

}  // namespace larder::core
