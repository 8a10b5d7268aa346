#include "core/caller.hpp"

#include <larder/errors.hpp>

#include "core/recording.hpp"
#include "core/thread_state.hpp"

#include <exception>

namespace larder::core {

caller::caller(detail::route to)
    : database_{*to.context},
      session_{to.conversation},
      passing_{database_.connections, false},
      exceptions_{std::uncaught_exceptions()} {
  if (database_.abandoned) {
    throw usage_error{
        "this process forked while another thread was in a long call or a transaction, so it "
        "cannot use the database that it inherited"};
  }
}

caller::~caller() {
  // If the error is caught inside a `remember`, its result depends on a read that left no trace.
  if (std::uncaught_exceptions() > exceptions_) recording::spoil("a call inside it failed");
}

conversation& caller::talk() {
  if (session_ != nullptr) return *session_;
  conversation* bound = thread_state::get().bound_to(database_);
  return bound != nullptr ? *bound : passing_;
}

void caller::settle(conversation& current) noexcept {
  current.settle();
  if (&current == &passing_) {
    if (current.is_connected()) thread_state::get().bind(database_).take_over(current);
  } else if (&current != session_ && !current.is_connected() && current.transact_depth == 0) {
    thread_state::get().unbind(database_);
  }
}

}  // namespace larder::core
