#include "base/thread_slot.hpp"

namespace larder::base {
namespace {

constinit std::atomic<thread_slot*> slots{nullptr};

thread_slot& find_or_add_slot() {
  for (thread_slot* slot = slots.load(); slot != nullptr; slot = slot->next) {
    if (!slot->taken.exchange(true)) return *slot;
  }
  auto* slot = new thread_slot;
  slot->next = slots.load();
  do {
    slot->number = slot->next != nullptr ? slot->next->number + 1 : 0;
  } while (!slots.compare_exchange_weak(slot->next, slot));
  return *slot;
}

struct slot_return {
  ~slot_return() {
    own_slot->taken = false;
    own_slot = nullptr;
  }
};

}  // namespace

constinit thread_local thread_slot* own_slot = nullptr;

thread_slot* first_slot() {
  return slots.load();
}

thread_slot& claim_slot() {
  own_slot = &find_or_add_slot();
  // Made once: a call from a later destructor claims a slot that is never given back.
  thread_local const slot_return at_exit;
  return *own_slot;
}

}  // namespace larder::base
