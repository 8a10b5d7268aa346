#include "core/thread_state.hpp"

#include "base/fork.hpp"
#include "base/hash.hpp"
#include "core/context.hpp"

#include <algorithm>
#include <utility>

namespace larder::core {

/// Rolls back what an ending thread left open.
struct thread_state::ending {
  ~ending() {
    const std::unique_ptr<thread_state> last{std::exchange(own, nullptr)};
    for (const binding& each : last->bindings_) {
      const base::call_guard guard;
      const auto owner = each.owner.lock();
      if (owner && !owner->abandoned) owner->end_conversation(*each.talk);
    }
  }
};

constinit thread_local thread_state* thread_state::own = nullptr;

thread_state& thread_state::make() {
  own = new thread_state;
  // Made once: a call from a later destructor gets a state that is never freed.
  thread_local const ending at_exit;
  return *own;
}

conversation* thread_state::bound_to(const context& database) {
  if (bindings_.empty()) return nullptr;
  std::erase_if(bindings_, [](const binding& each) { return each.owner.expired(); });
  const auto found = std::ranges::find(bindings_, &database, &binding::database);
  return found != bindings_.end() ? found->talk : nullptr;
}

conversation& thread_state::bind(context& database) {
  bindings_.push_back({database.weak_from_this(), &database, &database.begin_conversation()});
  return *bindings_.back().talk;
}

void thread_state::unbind(context& database) {
  const auto found = std::ranges::find(bindings_, &database, &binding::database);
  database.end_conversation(*found->talk);
  bindings_.erase(found);
}

bool thread_state::draw(double fraction) {
  if (random_ == 0) random_ = base::random_word();
  constexpr unsigned spare_bits = 11;
  return static_cast<double>(base::hash(++random_, 0) >> spare_bits) * 0x1p-53 < fraction;
}

}  // namespace larder::core
