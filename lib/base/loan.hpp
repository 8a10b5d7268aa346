#pragma once

// Shares an object without touching its reference count, which threads that read the same objects
// would pass from core to core. The pointer has a count of its own, in one of the thread's few
// `loan`s, and the object's last owner hands it to `outlive_loans` instead of destroying it.

#include "base/era.hpp"
#include "base/thread_slot.hpp"

#include <memory>
#include <vector>

namespace larder::base {

/// Puts a `shared_ptr`'s control block in a loan, which is free again when the block goes.
template <class T>
struct loan_allocator {
  using value_type = T;

  explicit loan_allocator(loan& used) : place{&used} {}
  template <class Other>
  explicit loan_allocator(const loan_allocator<Other>& other) : place{other.place} {}

  T* allocate(std::size_t /*one*/) {
    static_assert(sizeof(T) <= sizeof place->control_block);
    return reinterpret_cast<T*>(place->control_block.data());
  }
  void deallocate(T* /*block*/, std::size_t /*one*/) {
    place->object.store(nullptr, std::memory_order_release);
  }
  friend bool operator==(const loan_allocator&, const loan_allocator&) = default;

  loan* place;
};

/// Like a copy of `owner`, which the pin must be keeping alive. It may go to any thread.
inline std::shared_ptr<const void> lend(const pin& /*held*/,
                                        const std::shared_ptr<const void>& owner) {
  if (!owner) return nullptr;
  for (loan& each : this_thread().loans) {
    if (each.object.load(std::memory_order_acquire) != nullptr) continue;
    each.object.store(owner.get(), std::memory_order_relaxed);
    return {owner.get(), [](const void* /*kept by its owner*/) {}, loan_allocator<char>{each}};
  }
  return owner;
}

/// Takes owners that no pin can reach any more. Those whose objects are on loan are kept until a
/// later call finds them returned; the others are let go.
void outlive_loans(std::vector<std::shared_ptr<const void>> owners);

}  // namespace larder::base
