#pragma once

// Makes `fork` safe. The parent waits, for a second at most, until no other thread is inside a
// call, so that the child inherits no held lock. The child's first call then lets each
// `fork_watch` drop what two processes cannot share.

#include "base/thread_slot.hpp"

#include <atomic>
#include <functional>

namespace larder::base {

extern constinit std::atomic<bool> child_needs_recovery;

/// While true, nothing inherited may be trusted, even with no lock.
inline bool just_forked() {
  return child_needs_recovery.load(std::memory_order_acquire);
}

/// Held by every call that takes a lock or uses a connection. It nests.
class call_guard {
 public:
  call_guard();
  call_guard(const call_guard&) = delete;
  call_guard& operator=(const call_guard&) = delete;
  ~call_guard();

 private:
  thread_slot& slot_;
};

class fork_watch {
 public:
  /// `recover(quiet)` runs in the child and must not throw. `quiet` is false if another thread was
  /// still inside a call at the fork, so that any lock may be held for ever.
  explicit fork_watch(std::function<void(bool quiet)> recover);
  fork_watch(const fork_watch&) = delete;
  fork_watch& operator=(const fork_watch&) = delete;
  ~fork_watch();

 private:
  std::function<void(bool)> recover_;
};

}  // namespace larder::base
