#include "store/receipt.hpp"

#include "base/hash.hpp"

#include <unistd.h>

namespace larder::store {
namespace {

constexpr std::uint32_t stamp_seconds = 60;

/// Each thread has a key of its own, and never stores one value twice.
command new_stamp(std::string_view prefix) {
  thread_local const std::uint64_t thread = base::random_word();
  thread_local std::uint64_t stamps = 0;
  std::string key{prefix};
  key += ":stamp:";
  base::append_hex(key, thread + static_cast<std::uint64_t>(getpid()));
  return {verb::set, std::move(key), std::to_string(++stamps), stamp_seconds};
}

}  // namespace

receipt::receipt(std::string_view prefix, std::span<const command> wave)
    : stamp_{new_stamp(prefix)}, stored_stamp_{stamp_.key} {
  for (const command& order : wave) {
    if (order.action == verb::incr) counters_.push_back({order.key});
  }
}

void receipt::ask(std::vector<item*>& items) {
  for (item& counter : counters_) items.push_back(&counter);
  items.push_back(&stored_stamp_);
}

void receipt::remove_doubtful(std::vector<command>& commands) const {
  const bool stamped = stored_stamp_.found && stored_stamp_.value == stamp_.value;
  for (const item& counter : counters_) {
    const bool changed = stamped && counter.cas > stored_stamp_.cas;
    if (counter.found && !changed) commands.push_back({verb::remove, counter.key});
  }
}

}  // namespace larder::store
