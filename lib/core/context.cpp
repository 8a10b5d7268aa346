#include "core/context.hpp"

#include <larder/errors.hpp>

#include "core/fence.hpp"
#include "core/ledger.hpp"
#include "core/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace larder::core {
namespace {

std::unique_ptr<protocol> protocol_for(sql::engine& engine, tiers& cache) {
  if (sql::commit_marks* marks = engine.marks())
    return std::make_unique<ledger>(engine, *marks, cache);
  return std::make_unique<fence>(engine, *engine.journal(), cache);
}

}  // namespace

std::shared_ptr<context> context::open(std::string_view url, options given) {
  const base::call_guard guard;
  return {new context{url, checked(std::move(given))}, [](context* closing) {
            const base::call_guard closing_guard;
            if (!closing->abandoned) delete closing;
          }};
}

context::context(std::string_view url, options given)
    : settings{std::move(given)},
      cache{settings},
      engine{sql::open_engine(url, {settings, [this] { connections.close_idle(); }})},
      consistency{protocol_for(*engine, cache)},
      // In-process keys leave out the pool's state, so its entries end with it.
      connections{*engine, settings, [this] { cache.log.bump_everything(); }},
      known{settings, engine->rules(), cache.counted},
      fork_watch_{[this](bool quiet) { after_fork(quiet); }} {
  connections.start();
  check_scopes();
  consistency->start();
}

void context::check_scopes() {
  conversation once{connections, false};
  for (const std::string& scope : settings.scopes) {
    const std::size_t dot = scope.rfind('.');
    const auto tables = sql::tables_named(once.connection(), scope.substr(0, dot));
    const std::string column = scope.substr(dot + 1);
    const auto has_column = [&](const auto& table) {
      return table->find_column(engine->rules().fold(column)).has_value();
    };
    if (tables.empty()) {
      // Not an error, since the program may be about to create it.
      cache.events.log(log_level::warning,
                       fmt::format("the scope {} names a table that does not exist yet", scope));
    } else if (std::ranges::none_of(tables, has_column)) {
      throw usage_error{fmt::format("options.scopes has {}, but {} has no column named {}", scope,
                                    tables.front()->name, column)};
    }
  }
}

conversation& context::begin_conversation() {
  const std::lock_guard held{conversations_lock_};
  return conversations_.emplace_back(connections, false);
}

void context::end_conversation(const conversation& ended) {
  std::list<conversation> closing;
  const std::lock_guard held{conversations_lock_};
  closing.splice(closing.end(), conversations_,
                 std::ranges::find_if(conversations_, [&](auto& each) { return &each == &ended; }));
}

void context::after_fork(bool quiet) noexcept {
  if (abandoned) return;
  engine->after_fork(quiet);
  try {
    if (quiet) {
      if (cache.shared) cache.shared->after_fork();
      consistency->after_fork();
      return;
    }
  } catch (const std::exception& problem) {
    cache.events.cache_error(problem.what());
  }
  abandoned = true;
  caching = false;
}

}  // namespace larder::core
