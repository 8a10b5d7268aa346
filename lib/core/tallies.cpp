#include "core/tallies.hpp"

#include <fmt/format.h>

namespace larder::core {
namespace {

constexpr std::string_view other = "(other)";
constexpr std::size_t most_reasons = 32;

}  // namespace

void tally::bypass(std::string_view reason, std::uint64_t reads) {
  const std::lock_guard held{lock_};
  rare_.bypasses += reads;
  auto& reasons = rare_.bypass_reasons;
  const auto known =
      std::ranges::find_if(reasons, [&](const auto& each) { return each.first == reason; });
  if (known != reasons.end()) {
    known->second += reads;
  } else {
    reasons[std::string{reasons.size() < most_reasons ? reason : other}] += reads;
  }
}

void tally::shadow_check(bool matched) {
  const std::lock_guard held{lock_};
  ++rare_.shadow_checks;
  rare_.shadow_mismatches += matched ? 0 : 1;
}

void tally::query(std::chrono::nanoseconds took) {
  ++queries_;
  query_time_ += took.count();
}

counts tally::snapshot() const {
  const std::lock_guard held{lock_};
  counts now = rare_;
  for (const stripe& each : stripes_) now.local_hits += each.hits;
  now.shared_hits = shared_hits_;
  now.hits = now.local_hits + now.shared_hits;
  now.misses = misses_;
  now.writes = writes_;
  now.queries = queries_;
  now.query_time = std::chrono::nanoseconds{query_time_};
  // By read, not by query, since one query of a batch serves many.
  const std::uint64_t reads_run = now.misses + now.bypasses + now.shadow_checks;
  if (reads_run != 0) now.time_saved = now.query_time / reads_run * (now.hits - now.shadow_checks);
  return now;
}

tallies::tallies() : all_(most_statements + most_tables + 1) {}

tally& tallies::find_or_add(std::string_view name) {
  const auto known = by_name_.find(name);
  if (known != by_name_.end()) return *known->second;
  const auto number = static_cast<std::uint16_t>(by_name_.size());
  all_[number] = std::make_unique<tally>(number);
  return *by_name_.emplace(name, all_[number].get()).first->second;
}

tally& tallies::for_statement(std::string_view outline, const std::vector<std::string>& tables) {
  const std::lock_guard held{lock_};
  std::string name{outline};
  if (by_name_.size() >= most_statements && !by_name_.contains(name)) {
    // Statements that have no room are still told apart by their tables, while that has room.
    name = fmt::format("{}{}", other, fmt::join(tables, ","));
    if (by_name_.size() + 1 >= all_.size() && !by_name_.contains(name)) return find_or_add(other);
  }
  tally& found = find_or_add(name);
  if (!tables.empty()) found.tables_ = tables;
  return found;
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
  ++epochs_[std::string{reason}];
}

statistics tallies::snapshot() const {
  const std::lock_guard held{lock_};
  statistics total;
  for (const auto& [name, source] : by_name_) {
    counts each = source->snapshot();
    total += each;
    total.statements[name.starts_with(other) ? std::string{other} : name] += each;
    each.writes = 0;
    for (const std::string& table : source->tables_) total.tables[table] += each;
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
