#include <larder/stats.hpp>

#include <functional>

namespace larder {
namespace {

using reasons = std::map<std::string, std::uint64_t>;

template <class Combine>
void combine(reasons& left, const reasons& right, Combine apply) {
  for (const auto& [reason, count] : right) left[reason] = apply(left[reason], count);
  std::erase_if(left, [](const auto& each) { return each.second == 0; });
}

template <class Combine>
counts& combine(counts& left, const counts& right, Combine apply) {
  for (const auto field : {&counts::hits, &counts::local_hits, &counts::shared_hits,
                           &counts::misses, &counts::bypasses, &counts::writes, &counts::queries,
                           &counts::bumps, &counts::shadow_checks, &counts::shadow_mismatches}) {
    left.*field = apply(left.*field, right.*field);
  }
  left.query_time = apply(left.query_time, right.query_time);
  left.time_saved = apply(left.time_saved, right.time_saved);
  combine(left.bypass_reasons, right.bypass_reasons, apply);
  return left;
}

}  // namespace

counts& counts::operator+=(const counts& other) {
  return combine(*this, other, std::plus{});
}

counts& counts::operator-=(const counts& other) {
  return combine(*this, other, std::minus{});
}

statistics operator-(statistics later, const statistics& earlier) {
  later -= earlier;
  for (const auto field : {&statistics::epochs, &statistics::cache_errors, &statistics::round_trips,
                           &statistics::evictions}) {
    later.*field -= earlier.*field;
  }
  combine(later.epoch_reasons, earlier.epoch_reasons, std::minus{});
  for (const auto& [name, each] : earlier.tables) later.tables[name] -= each;
  for (const auto& [name, each] : earlier.statements) later.statements[name] -= each;
  return later;
}

}  // namespace larder
