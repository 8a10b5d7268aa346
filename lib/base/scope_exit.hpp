#pragma once

#include <utility>

namespace larder::base {

/// Runs `action` when the scope ends, however it ends. The action must not throw.
template <class Action>
class [[nodiscard]] scope_exit {
 public:
  explicit scope_exit(Action action) : action_{std::move(action)} {}
  scope_exit(const scope_exit&) = delete;
  scope_exit& operator=(const scope_exit&) = delete;
  ~scope_exit() { action_(); }

 private:
  Action action_;
};

}  // namespace larder::base
