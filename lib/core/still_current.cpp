#include "core/still_current.hpp"

#include <algorithm>
#include <vector>

namespace larder::core {

bool same_generations(std::span<const cache::dependency> left,
                      std::span<const cache::dependency> right) {
  constexpr auto generation = &cache::dependency::generation;
  return std::ranges::equal(left, right, {}, generation, generation);
}

bool still_current(context& database, const view& since, const view& now,
                   std::span<const cache::dependency> dependencies) {
  std::vector<std::uint64_t> ids;
  std::vector<cache::dependency> polled;
  for (const cache::dependency& each : dependencies) {
    ids.push_back(each.source.id());
    if (database.cache.shared && database.consistency->must_poll(each.source))
      polled.push_back(each);
  }
  if (!now.bypass.empty() || !database.cache.log.unchanged(ids, since.now)) return false;
  std::vector<cache::dependency> fresh = polled;
  return polled.empty() || (now.keys && database.cache.shared->read(*now.keys, fresh) &&
                            same_generations(polled, fresh));
}

}  // namespace larder::core
