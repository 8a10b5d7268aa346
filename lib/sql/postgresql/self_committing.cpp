#include "sql/postgresql/self_committing.hpp"

#include "base/scope_exit.hpp"
#include "sql/postgresql/fence_locks.hpp"

namespace larder::sql::postgresql {

result self_committing::run_alone(sampler& schema) const {
  const auto before = schema.fresh_catalog();
  return run([&] { return !before || before != schema.fresh_catalog(); });
}

result self_committing::run_fenced() const {
  ask_kept(on, take_lasting_fence);
  const base::scope_exit release{[&] {
    try {
      ask_kept(on, release_lasting_fence);
    } catch (const std::exception&) {
      on.give_up();  // Closing it releases the fence.
    }
  }};
  announcer.announce_everything();
  return run([] { return true; });
}

result self_committing::run(detail::function_ref<bool()> may_have_written) const {
  const prepared::binding bound = code.bind(arguments);
  pipeline commands{on};
  const std::size_t answer = code.send(commands, bound);
  const result* failure = commands.try_run();
  if (!on.is_open() && failure != nullptr) raise_from_commit(on, *failure);

  if (may_have_written()) announcer.announce_everything();
  if (failure != nullptr) failure->raise();
  return std::move(commands[answer]);
}

}  // namespace larder::sql::postgresql
