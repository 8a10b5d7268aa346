#include "core/tiers.hpp"

#include "core/namespaces.hpp"

#include <fmt/format.h>

#include <set>

namespace larder::core {
namespace {

constexpr std::size_t budget_per_log_byte = 64;

/// Scopes decide which counters a write bumps, so they are part of the cache's identity.
std::string layout_of(const options& settings) {
  return fmt::format("{}",
                     fmt::join(std::set(settings.scopes.begin(), settings.scopes.end()), "\n"));
}

}  // namespace

tiers::tiers(const options& settings)
    : events{settings.log},
      log{settings.local_bytes / budget_per_log_byte},
      local{settings.local_bytes - settings.local_bytes / budget_per_log_byte},
      shared{settings.memcached.empty() ? nullptr
                                        : std::make_unique<cache::shared_tier>(
                                              settings, layout_of(settings), log, events)} {}

std::vector<cache::counter> tiers::bumps_for(const sql::changes& written) {
  std::vector<cache::counter> counters;
  counters.reserve(4);
  for (const sql::table_changes& each : written.tables()) {
    const std::size_t before = counters.size();
    bumps_of(each, counters);
    counted.committed(each.table->name, counters.size() - before);
  }
  return counters;
}

void tiers::bump_locally(std::span<const cache::counter> counters) {
  std::vector<std::uint64_t> ids;
  ids.reserve(counters.size());
  for (const cache::counter& each : counters) ids.push_back(each.id());
  log.bump(ids);
}

void tiers::note_epoch(std::string_view reason) {
  counted.new_epoch(reason);
  events.log(log_level::info, fmt::format("a new epoch empties the cache: {}", reason));
}

}  // namespace larder::core
