#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace larder::base {

inline constexpr std::size_t cache_line = 64;

/// See base/loan.hpp.
struct loan {
  std::atomic<const void*> object{nullptr};  ///< Null while the loan is free.
  alignas(void*) std::array<std::byte, 56> control_block{};
};

/// What other threads may know of a thread. Slots are reused and never freed, so the list of them
/// can be walked with no lock.
struct alignas(cache_line) thread_slot {
  std::atomic<std::uint64_t> pinned_era{0};  ///< Zero outside a `pin`.
  std::atomic<std::uint32_t> open_calls{0};  ///< Nested `call_guard`s.
  std::atomic<bool> taken{true};
  std::uint32_t number = 0;  ///< Small, and different for each live thread.
  thread_slot* next = nullptr;
  std::array<loan, 8> loans;
};

thread_slot* first_slot();
thread_slot& claim_slot();

extern constinit thread_local thread_slot* own_slot;

inline thread_slot& this_thread() {
  return own_slot != nullptr ? *own_slot : claim_slot();
}

}  // namespace larder::base
