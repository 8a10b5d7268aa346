#include "base/era.hpp"

#include <thread>

namespace larder::base {

alignas(cache_line) constinit std::atomic<std::uint64_t> current_era{1};

std::uint64_t end_era() {
  return current_era.fetch_add(1);
}

bool era_is_over(std::uint64_t era) {
  for (const thread_slot* slot = first_slot(); slot != nullptr; slot = slot->next) {
    const std::uint64_t pinned = slot->pinned_era.load();
    if (pinned != 0 && pinned <= era) return false;
  }
  return true;
}

void wait_for_readers() {
  const std::uint64_t era = end_era();
  while (!era_is_over(era)) std::this_thread::yield();
}

}  // namespace larder::base
