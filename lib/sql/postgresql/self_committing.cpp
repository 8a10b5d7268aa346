#include "sql/postgresql/self_committing.hpp"

#include "sql/postgresql/fence_locks.hpp"

namespace larder::sql::postgresql {
namespace {

class lasting_fence {
 public:
  explicit lasting_fence(line& holder) : holder_{holder} { ask_kept(holder_, take_lasting_fence); }
  lasting_fence(const lasting_fence&) = delete;
  lasting_fence& operator=(const lasting_fence&) = delete;

  ~lasting_fence() {
    try {
      ask_kept(holder_, release_lasting_fence);
    } catch (const std::exception&) {
      holder_.give_up();  // Closing it releases the fence.
    }
  }

 private:
  line& holder_;
};

}  // namespace

result self_committing::run_alone(sampler& schema) const {
  const auto before = schema.fresh_catalog();
  return run([&] { return !before || before != schema.fresh_catalog(); });
}

result self_committing::run_fenced(exchange& source) const {
  // The statement's own line keeps the fence if this process dies and the server runs on. Another
  // keeps it if the statement calls pg_advisory_unlock_all.
  line beside{source};
  const lasting_fence own{on};
  const lasting_fence spare{beside};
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
