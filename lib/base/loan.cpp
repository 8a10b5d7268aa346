#include "base/loan.hpp"

#include <algorithm>
#include <iterator>
#include <mutex>

namespace larder::base {

void outlive_loans(std::vector<std::shared_ptr<const void>> owners) {
  static std::mutex lock;
  static auto* const kept = new std::vector<std::shared_ptr<const void>>;
  // `owners` is destroyed after the lock is released, since that runs users' destructors.
  const std::lock_guard held{lock};
  std::move(kept->begin(), kept->end(), std::back_inserter(owners));
  kept->clear();

  std::vector<const void*> lent;
  for (const thread_slot* slot = first_slot(); slot != nullptr; slot = slot->next) {
    for (const loan& each : slot->loans) {
      if (const void* object = each.object.load(std::memory_order_acquire)) lent.push_back(object);
    }
  }
  std::ranges::sort(lent);
  for (auto& owner : owners) {
    if (std::ranges::binary_search(lent, owner.get())) kept->push_back(std::move(owner));
  }
}

}  // namespace larder::base
