#pragma once

#include <larder/query.hpp>

#include "base/fork.hpp"
#include "base/scope_exit.hpp"
#include "core/context.hpp"
#include "core/conversation.hpp"

namespace larder::core {

/// One call from a user, past the point where a quick hit could answer it. It finds the connection
/// that the call belongs on: the session's, this thread's own, or any from the pool.
class caller {
 public:
  explicit caller(detail::route to);
  caller(const caller&) = delete;
  caller& operator=(const caller&) = delete;
  ~caller();

  [[nodiscard]] context& database() const { return database_; }

  /// The session's or this thread's conversation, or else one that is idle between uses.
  conversation& talk();

  /// Returns `use(connection)`. A pooled connection is held for that long and no longer, unless it
  /// is left with a transaction or other state, which then stays with this thread.
  template <class Use>
  decltype(auto) with_connection(Use&& use) {
    conversation& current = talk();
    const base::scope_exit afterwards{[&] { settle(current); }};
    return use(current.connection());
  }

  /// Lets go of a connection that no longer needs to stay.
  void settle(conversation& current) noexcept;

 private:
  base::call_guard guard_;
  context& database_;
  conversation* session_;
  conversation passing_;
  int exceptions_;
};

}  // namespace larder::core
