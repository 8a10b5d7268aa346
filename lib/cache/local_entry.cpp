#include "cache/local_entry.hpp"

#include <algorithm>
#include <limits>

namespace larder::cache {
namespace {

// The allocator's headers, the object's reference counts, and the entry's share of the hash table
// and of the ghost table.
constexpr std::size_t bookkeeping = 64;

}  // namespace

void local_entry::deleter::operator()(local_entry* entry) const {
  entry->~local_entry();
  ::operator delete(entry);
}

local_entry::owner local_entry::make(local_key key, detail::decoded content,
                                     std::span<const dependency> depends_on, tick right_at,
                                     std::uint16_t tally, std::unique_ptr<entry_terms> terms) {
  const std::size_t size =
      sizeof(local_entry) + depends_on.size() * sizeof(std::uint64_t) + key.bytes.size();
  void* memory = ::operator new(size);
  owner entry{new (memory) local_entry};
  auto* ids = reinterpret_cast<std::uint64_t*>(entry.get() + 1);
  for (const dependency& each : depends_on) *ids++ = each.source.id();
  std::ranges::copy(key.bytes, reinterpret_cast<char*>(ids));

  std::size_t charge = size + content.bytes + bookkeeping;
  if (terms) charge += sizeof *terms + terms->dependencies.size() * sizeof(dependency) + 32;
  entry->charge_ = static_cast<std::uint32_t>(std::min<std::size_t>(
      (charge + charge_unit - 1) / charge_unit, std::numeric_limits<std::uint32_t>::max()));
  entry->value_ = std::move(content.value);
  entry->terms_ = std::move(terms);
  entry->right_at_.store(right_at, std::memory_order_relaxed);
  entry->space_ = key.space;
  entry->key_size_ = static_cast<std::uint32_t>(key.bytes.size());
  entry->counter_count_ = static_cast<std::uint16_t>(depends_on.size());
  entry->tally_ = tally;
  return entry;
}

}  // namespace larder::cache
