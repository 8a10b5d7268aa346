#include "torture/run.hpp"

#include "torture/arena.hpp"
#include "torture/faults.hpp"

#include <fmt/core.h>

#include <map>

namespace torture {
namespace {

using fault_counts = std::map<std::string, std::uint64_t>;

double per_cent(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : 100.0 * static_cast<double>(part) / static_cast<double>(whole);
}

/// Spreads the faults evenly over the reads.
fault_counts torment(arena& where, const run_settings& settings) {
  const board& shared = *where.shared;
  const auto deadline = clock::now() + std::chrono::seconds{settings.seconds};
  const auto goes_on = [&] {
    where.heal(clock::now());
    where.workers.check_alive();
    return shared.failures() == 0 && clock::now() < deadline;
  };
  const auto read_up_to = [&](std::uint64_t reads) {
    while (goes_on() && shared.reads < reads)
      std::this_thread::sleep_for(std::chrono::milliseconds{2});
  };
  const std::uint64_t reads_between = settings.reads / (settings.faults + 1);

  fault_counts struck;
  std::vector<fault> round;
  std::size_t next = 0;
  for (std::uint64_t count = 0; count < settings.faults && goes_on();) {
    // A fault that is slow to strike has had reads meanwhile, but each gets some afterwards too.
    read_up_to(std::max((count + 1) * reads_between, shared.reads + reads_between / 4));
    if (next == round.size()) {
      round = deal_round(where);
      next = 0;
    }
    const fault& chosen = round[next++];
    for (int attempt = 0; attempt < 5 && goes_on(); ++attempt) {
      if (!chosen.strike(where)) continue;
      ++struck[chosen.name];
      ++count;
      break;
    }
  }
  read_up_to(std::max(settings.reads, shared.reads + reads_between));
  return struck;
}

void print_cache_counts(const char* label, const cache_counts& counts) {
  if (counts.reads() == 0) return;
  fmt::print("    {}: {} in the process, {} in memcached, {} misses, {} bypasses ({:.1f}% hits)\n",
             label, counts.local_hits.load(), counts.shared_hits.load(), counts.misses.load(),
             counts.bypasses.load(), per_cent(counts.hits(), counts.reads()));
}

/// A run that did too little proves nothing, and so fails.
bool report(const board& shared, const run_settings& settings, const fault_counts& struck) {
  const cache_counts& with = shared.with_local_tier;
  const cache_counts& without = shared.without_local_tier;
  const double hit_share = per_cent(with.hits() + without.hits(), with.reads() + without.reads());
  std::uint64_t faults = 0;
  for (const auto& [name, count] : struck) faults += count;

  fmt::print("  reads        {}\n  writes       {}\n", shared.reads.load(), shared.writes.load());
  fmt::print("  hits         {:.1f}% of look-ups, with {} new epochs\n", hit_share,
             with.epochs + without.epochs);
  print_cache_counts("in-process tier on", with);
  print_cache_counts("in-process tier off", without);
  fmt::print("  faults       {}\n", faults);
  for (const auto& [name, count] : struck) fmt::print("    {:5} {}\n", count, name);
  if (shared.has_grace_period) {
    fmt::print(
        "  excused      {} reads under 100 ms behind in a cache outage, {} errors in restarts\n",
        shared.reads_within_grace.load(), shared.errors_in_outage.load());
  }
  fmt::print("  stale reads  {}\n  lost writes  {}\n  other errors {}\n", shared.stale_reads.load(),
             shared.lost_writes.load(), shared.other_failures.load());

  const char* problem = nullptr;
  if (hit_share < settings.least_hits || with.shared_hits + without.shared_hits == 0) {
    problem = "too few hits";
  }
  if (shared.reads < settings.reads || faults < settings.faults) {
    problem = "too few reads or faults in the time allowed";
  }
  if (shared.failures() != 0) problem = "see the messages above";
  fmt::print("  {}{}\n", problem != nullptr ? "FAILED: " : "passed",
             problem != nullptr ? problem : "");
  return problem == nullptr;
}

}  // namespace

bool run(const run_settings& settings) {
  fmt::print("{}, in-process tier {}, seed {}\n", settings.engine, settings.tier, settings.seed);
  arena where{settings.engine, settings.tier, settings.seed};
  where.workers.start_all();
  const fault_counts struck = torment(where, settings);
  where.heal(clock::time_point::max());
  where.workers.stop_all();
  where.database->audit(*where.shared);
  return report(*where.shared, settings, struck);
}

}  // namespace torture
