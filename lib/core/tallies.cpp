#include "core/tallies.hpp"

#include <algorithm>

namespace larder::core {
namespace {

constexpr std::string_view other = "(other)";
constexpr std::size_t most_reasons = 32;

void count_reason(std::map<std::string, std::uint64_t>& reasons, std::string_view reason,
                  std::uint64_t times) {
  const auto known =
      std::ranges::find_if(reasons, [&](const auto& each) { return each.first == reason; });
  if (known != reasons.end()) {
    known->second += times;
  } else {
    reasons[std::string{reasons.size() < most_reasons ? reason : other}] += times;
  }
}

}  // namespace

void tally::bypass(std::string_view reason, std::uint64_t reads) {
  const std::lock_guard held{lock_};
  rare_.bypasses += reads;
  count_reason(rare_.bypass_reasons, reason, reads);
}

void tally::shadow_check(bool matched) {
  const std::lock_guard held{lock_};
  ++rare_.shadow_checks;
  rare_.shadow_mismatches += matched ? 0 : 1;
}

tally::timing tally::start_query() const {
  // Reading the clock is a twentieth of the quickest queries, so those are timed by a sample.
  constexpr std::int64_t quick_nanoseconds = 4000;
  constexpr std::int64_t always_timed = 1024;
  constexpr int sampled = 16;
  const auto so_far = static_cast<std::int64_t>(queries_.load(std::memory_order_relaxed));
  const bool is_quick = so_far >= always_timed &&
                        query_time_.load(std::memory_order_relaxed) < so_far * quick_nanoseconds;
  if (is_quick && so_far % sampled != 0) return {};
  return {std::chrono::steady_clock::now(), is_quick ? sampled : 1};
}

void tally::end_query(const timing& started) {
  if (started.weight == 0) return query({});
  query((std::chrono::steady_clock::now() - started.began) * started.weight);
}

void tally::query(std::chrono::nanoseconds took) {
  ++queries_;
  if (took.count() != 0) query_time_ += took.count();
}

counts tally::snapshot() const {
  const std::lock_guard held{lock_};
  counts now = rare_;
  for (const stripe& each : stripes_) now.local_hits += each.owners_hits + each.guests_hits;
  now.shared_hits = shared_hits_;
  now.hits = now.local_hits + now.shared_hits;
  now.misses = misses_;
  now.writes = writes_;
  now.queries = queries_;
  now.query_time = std::chrono::nanoseconds{query_time_};
  // By read, not by query, since one query of a batch serves many.
  const std::uint64_t reads_run = now.misses + now.bypasses + now.shadow_checks;
  // Each hit is priced once, or the total would fall whenever the mean did.
  if (reads_run != 0 && now.hits > hits_priced_ + now.shadow_checks) {
    const std::uint64_t unpriced = now.hits - now.shadow_checks - hits_priced_;
    time_saved_ += now.query_time / reads_run * unpriced;
    hits_priced_ += unpriced;
  }
  now.time_saved = time_saved_;
  return now;
}

tallies::tallies() : all_(most_statements + 1 + most_variants) {}

tally& tallies::add() {
  all_[used_] = std::make_unique<tally>(static_cast<std::uint16_t>(used_));
  return *all_[used_++];
}

tally& tallies::for_statement(std::string_view outline, const std::vector<std::string>& tables) {
  const std::lock_guard held{lock_};
  const bool has_room = by_outline_.size() < most_statements || by_outline_.contains(outline);
  std::vector<tally*>& variants = by_outline_[std::string{has_room ? outline : other}];
  if (variants.empty()) variants.push_back(&add());
  tally& first = *variants.front();
  if (tables.empty()) return first;
  // A tally's tables are set once, so that what it has counted never moves to other tables.
  if (has_room && first.tables_.empty()) first.tables_ = tables;
  for (tally* each : variants) {
    if (each->tables_ == tables) return *each;
  }
  if (used_ - by_outline_.size() >= most_variants) return first;
  tally& variant = *variants.emplace_back(&add());
  variant.tables_ = tables;
  return variant;
}

void tallies::committed(std::string_view table, std::size_t bumps) {
  const std::lock_guard held{lock_};
  auto known = written_.find(table);
  if (known == written_.end()) {
    known = written_.try_emplace(std::string{written_.size() < most_tables ? table : other}).first;
  }
  ++known->second.writes;
  known->second.bumps += bumps;
}

void tallies::new_epoch(std::string_view reason) {
  const std::lock_guard held{lock_};
  count_reason(epochs_, reason, 1);
}

statistics tallies::snapshot() const {
  const std::lock_guard held{lock_};
  statistics total;
  for (const auto& [outline, variants] : by_outline_) {
    for (const tally* source : variants) {
      counts each = source->snapshot();
      // It failed or was only explained.
      if (each.hits + each.misses + each.bypasses + each.writes + each.queries == 0) continue;
      total += each;
      total.statements[outline] += each;
      each.writes = 0;
      for (const std::string& table : source->tables_) total.tables[table] += each;
    }
  }
  for (const auto& [table, each] : written_) {
    total.tables[table] += each;
    total.bumps += each.bumps;
  }
  total.epoch_reasons = epochs_;
  for (const auto& [reason, count] : epochs_) total.epochs += count;
  return total;
}

}  // namespace larder::core
