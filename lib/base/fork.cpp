#include "base/fork.hpp"

#include <pthread.h>

#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

namespace larder::base {
namespace {

constexpr std::chrono::seconds longest_wait{1};
constexpr std::chrono::microseconds pause{100};

constinit std::atomic<bool> forking{false};
constinit std::mutex one_fork;
constinit std::mutex watches_lock;
constinit bool fork_was_quiet = true;
constinit bool every_fork_was_quiet = true;  // since the last recovery
constinit thread_local bool recovering = false;

std::vector<const std::function<void(bool)>*>& watches() {
  static auto* const list = new std::vector<const std::function<void(bool)>*>;
  return *list;
}

bool others_are_in_calls() {
  for (const thread_slot* slot = first_slot(); slot != nullptr; slot = slot->next) {
    if (slot != own_slot && slot->open_calls != 0) return true;
  }
  return false;
}

void before_fork() {
  one_fork.lock();
  forking = true;
  const auto deadline = std::chrono::steady_clock::now() + longest_wait;
  while (!(fork_was_quiet = !others_are_in_calls()) &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(pause);
  }
  watches_lock.lock();
}

void after_fork() {
  watches_lock.unlock();
  forking = false;
  one_fork.unlock();
}

// Recovery waits for the first call: a child that only calls exec should touch nothing.
void after_fork_in_child() {
  for (thread_slot* slot = first_slot(); slot != nullptr; slot = slot->next) {
    if (slot == own_slot) continue;
    slot->pinned_era = 0;
    slot->open_calls = 0;
    slot->taken = false;
  }
  every_fork_was_quiet = every_fork_was_quiet && fork_was_quiet;
  child_needs_recovery = true;
  after_fork();
}

void recover_all() {
  const std::lock_guard lock{watches_lock};
  if (!just_forked()) return;
  recovering = true;
  for (const auto* recover : watches()) (*recover)(every_fork_was_quiet);
  recovering = false;
  every_fork_was_quiet = true;
  child_needs_recovery = false;
}

}  // namespace

constinit std::atomic<bool> child_needs_recovery{false};

call_guard::call_guard() : slot_{this_thread()} {
  while (slot_.open_calls++ == 0 && forking) {
    slot_.open_calls = 0;
    while (forking) std::this_thread::sleep_for(pause);
  }
  if (just_forked() && !recovering) recover_all();
}

call_guard::~call_guard() {
  slot_.open_calls.store(slot_.open_calls.load(std::memory_order_relaxed) - 1,
                         std::memory_order_release);
}

fork_watch::fork_watch(std::function<void(bool)> recover) : recover_{std::move(recover)} {
  [[maybe_unused]] static const int installed =
      pthread_atfork(before_fork, after_fork, after_fork_in_child);
  const std::lock_guard lock{watches_lock};
  watches().push_back(&recover_);
}

fork_watch::~fork_watch() {
  const std::lock_guard lock{watches_lock};
  std::erase(watches(), &recover_);
}

}  // namespace larder::base
