#include "core/ledger_item.hpp"

#include <larder/detail/buffer.hpp>

#include "base/hash.hpp"
#include "cache/entry_format.hpp"

namespace larder::core {
namespace {

constexpr std::size_t word_size = sizeof(std::uint64_t);

// With the rest, this fits the smallest item limit that memcached allows.
constexpr std::size_t most_listed = 80;

}  // namespace

ledger_item ledger_item::new_epoch(std::uint64_t mark) {
  return {base::random_word(), mark};
}

std::optional<ledger_item> ledger_item::parse(std::string_view bytes) {
  const auto body = cache::unseal(bytes);
  if (!body || body->size() < 3 * word_size || body->size() % word_size != 0) return {};
  detail::reader in{*body};
  ledger_item item{in.word<std::uint64_t>(), in.word<std::uint64_t>(), in.word<std::uint64_t>()};
  item.latest_bumps.resize(in.rest().size() / word_size);
  for (std::uint64_t& id : item.latest_bumps) id = in.word<std::uint64_t>();
  return item;
}

std::string ledger_item::bytes() const {
  detail::buffer out;
  for (const std::uint64_t field : {epoch, mark, bump_count}) out.put_word(field);
  for (const std::uint64_t id : latest_bumps) out.put_word(id);
  return cache::seal(out.view());
}

void ledger_item::advance(std::uint64_t to_mark, std::span<const cache::counter> bumped) {
  mark = to_mark;
  bump_count += bumped.size();
  for (const cache::counter& each : bumped) latest_bumps.push_back(each.id());
  if (latest_bumps.size() > most_listed) {
    latest_bumps.erase(latest_bumps.begin(), latest_bumps.end() - most_listed);
  }
}

std::optional<std::span<const std::uint64_t>> ledger_item::bumps_since(
    const ledger_item& earlier) const {
  const std::uint64_t missed = bump_count - earlier.bump_count;
  if (epoch != earlier.epoch || missed > latest_bumps.size()) return {};
  return std::span{latest_bumps}.last(missed);
}

}  // namespace larder::core
