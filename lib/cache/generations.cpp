#include "cache/generations.hpp"

#include "base/hash.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <utility>

namespace larder::cache {
namespace {

// Seeds have 19 digits and stay so, because a number that grows makes memcached allocate.
constexpr std::uint64_t lowest_seed = 1'000'000'000'000'000'000;
constexpr std::uint64_t seed_range = 8 * lowest_seed;

}  // namespace

// Never a fixed value, or the entries of the counter's earlier life would come back.
std::uint64_t fresh_generation() {
  return lowest_seed + base::random_word() % seed_range;
}

void generations::assume(const dependency& proven) {
  known_.try_emplace(proven.source.id(), state{.generation = proven.generation, .assumed = true});
}

bool generations::is_assumed(const counter& source) const {
  const auto place = known_.find(source.id());
  return place != known_.end() && place->second.assumed;
}

void generations::ask(store::batch& requests, const counter& source) {
  const auto [place, is_new] = known_.try_emplace(source.id());
  if (!is_new && !place->second.assumed) return;
  if (!source.is_journal_sum()) {
    place->second = {place->second.generation, requests.get(source.id(), keys_.of(source)), true};
  } else if (sums_ != nullptr) {
    const auto sum = sums_->find(source.id());
    if (sum != sums_->end()) place->second.generation = sum->second;
  }
}

void generations::seed_if_missing(store::batch& requests, const counter& source, bool among_many) {
  if (source.is_journal_sum()) return;
  const auto place = known_.find(source.id());
  if (place == known_.end() || place->second.awaited || place->second.generation != 0) return;
  const std::string key = keys_.of(source);
  if (place->second.malformed) requests.send(source.id(), {store::verb::remove, key});
  const std::uint64_t seed = fresh_generation();
  // Each `add` is a send of its own, where sets go out together.
  const bool overwrites = among_many && source.is_member() && !source.is_named();
  requests.send(source.id(),
                {overwrites ? store::verb::renew : store::verb::add, key, std::to_string(seed)});
  place->second = {seed, requests.get(source.id(), key), true};
}

bool generations::awaits_any() const {
  return std::ranges::any_of(known_, [](const auto& each) { return each.second.awaited; });
}

void generations::collect(store::batch& requests) {
  for (auto& [id, each] : known_) {
    if (!std::exchange(each.awaited, false)) continue;
    const store::item& answer = requests[each.answer];
    const auto number = base::parse<std::uint64_t>(answer.value).value_or(0);
    each.generation = answer.found && number >= lowest_seed ? number : 0;
    each.malformed = answer.found && each.generation == 0;
  }
}

std::uint64_t generations::of(const counter& source) const {
  const auto place = known_.find(source.id());
  return place != known_.end() ? place->second.generation : 0;
}

}  // namespace larder::cache
