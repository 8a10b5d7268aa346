#include "core/pool.hpp"

#include <larder/errors.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace larder::core {
namespace {

/// Unlike a thread's id, it is never given to a later thread.
std::uint64_t thread_mark() {
  static std::atomic<std::uint64_t> last{0};
  thread_local const std::uint64_t own = ++last;
  return own;
}

}  // namespace

pool::pool(sql::engine& engine, const options& settings, std::function<void()> state_changed)
    : engine_{engine}, settings_{settings}, state_changed_{std::move(state_changed)} {}

void pool::adopt_state_of(sql::connection& changed) {
  const std::uint64_t digest = changed.state().digest;
  if (digest_.exchange(digest) != digest) state_changed_();
}

void pool::start() {
  line first = open();
  const sql::connection_state state = first.connection->state();
  digest_ = state.digest;
  bypass_ = state.bypass;
  idle_.push_back(std::move(first));
  open_ = 1;
}

pool::line pool::open() {
  line fresh{engine_.connect()};
  apply_settings(fresh);
  // The newest connection has the server's present defaults, and the others make way in `take`.
  if (has_changing_defaults() && digest_ != 0) adopt_state_of(*fresh.connection);
  return fresh;
}

/// This thread's own, else the latest that is nobody's, else room for a new one, else another
/// thread's to replace.
pool::line pool::choose_idle(std::size_t limit) {
  const auto latest_for = [&](std::uint64_t mark) {
    return std::ranges::find(idle_.rbegin(), idle_.rend(), mark, &line::kept_for);
  };
  auto chosen = latest_for(thread_mark());
  if (chosen == idle_.rend()) chosen = latest_for(0);
  if (chosen == idle_.rend() && open_ < limit) {
    ++open_;
    return {};
  }
  const auto place = chosen != idle_.rend() ? chosen.base() - 1 : idle_.begin();
  line taken = std::move(*place);
  idle_.erase(place);
  return taken;
}

pool::line pool::take() {
  const std::size_t limit = engine_.has_one_connection() ? 1 : settings_.pool_size;
  std::unique_lock held{lock_};
  const auto available = [&] { return !idle_.empty() || open_ < limit; };
  if (!available() && !freed_.wait_for(held, settings_.busy_timeout, available)) {
    throw pool_timeout{fmt::format("all {} connection(s) of the pool stayed in use for {} ms",
                                   limit, settings_.busy_timeout.count())};
  }
  line taken = choose_idle(limit);
  held.unlock();
  try {
    if (taken.kept_for != 0 && taken.kept_for != thread_mark()) taken = {};
    if (taken.connection) taken.connection->check_line();
    const bool fit = taken.connection && taken.connection->usable() &&
                     (!has_changing_defaults() || taken.connection->state().digest == digest_) &&
                     (taken.kept_for != 0 || !taken.connection->may_hide_state());
    if (!fit) taken = open();
    apply_settings(taken);
    return taken;
  } catch (...) {
    taken.spoiled = true;
    give_back(std::move(taken));
    throw;
  }
}

void pool::give_back(line used) noexcept {
  const bool reusable = used.connection && used.connection->usable() && !used.spoiled &&
                        !used.connection->in_transaction();
  if (!reusable && engine_.has_one_connection() && used.connection) {
    // Closing it would lose the database.
    try {
      sql::outcome ignored;
      if (used.connection->in_transaction()) {
        used.connection->run({sql::statement{"ROLLBACK", engine_.rules()}, {}}, ignored);
      }
    } catch (const std::exception&) {
      used.spoiled = true;
    }
  } else if (!reusable) {
    used.connection.reset();
  } else if (used.connection->may_hide_state()) {
    used.kept_for = thread_mark();
  }
  {
    const std::lock_guard held{lock_};
    if (used.connection) {
      idle_.push_back(std::move(used));
    } else {
      --open_;
    }
  }
  freed_.notify_one();
}

void pool::spread(const std::string& name, const sql::statement& setting, line& first) {
  const std::lock_guard held{lock_};
  spread_.insert_or_assign(name, setting);
  if (first.settings_version == settings_version_++) ++first.settings_version;
}

void pool::apply_settings(line& behind) {
  if (behind.settings_version == settings_version_) return;
  std::unique_lock held{lock_};
  const auto settings = spread_;
  behind.settings_version = settings_version_;
  held.unlock();
  for (const auto& [name, setting] : settings) {
    sql::outcome ignored;
    behind.connection->run({setting, {}}, ignored);
  }
}

void pool::close_idle() {
  if (engine_.has_one_connection()) return;
  std::vector<line> closing;
  {
    const std::lock_guard held{lock_};
    closing.swap(idle_);
    open_ -= closing.size();
  }
  freed_.notify_all();
}

}  // namespace larder::core
