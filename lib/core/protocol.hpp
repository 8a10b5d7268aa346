#pragma once

#include "base/era.hpp"
#include "cache/bump_log.hpp"
#include "cache/clock.hpp"
#include "cache/counter.hpp"
#include "cache/key_space.hpp"
#include "sql/connection.hpp"

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace larder::core {

/// The terms on which one read may trust the cache. It is taken after the read began.
struct view {
  /// Why the cache cannot be trusted now, if so. A literal. The rest is then unset.
  std::string_view bypass{};

  /// The bump log has, at this tick, every change that the read must see and that is not polled.
  cache::tick now = 0;

  /// No table's counter is polled, so that covers them all.
  bool log_has_all_tables = false;

  /// Plans made under another schema version do not apply.
  std::uint64_t schema = 0;

  /// Null if memcached is not in use, or does not answer.
  std::shared_ptr<const cache::key_space> keys{};

  /// Part of every key in memcached.
  std::uint64_t epoch = 0;

  /// With a journal: the mark of this cache's own rows in it, and the sums of the others.
  std::uint64_t signature = 0;
  std::shared_ptr<const cache::journal_sums> sums{};
};

/// How the cache is kept right for one kind of engine. Writes reach it from the engine, as commits
/// happen; reads ask it here.
class protocol {
 public:
  virtual ~protocol() = default;

  /// The tick of `current()` if that needs no lock and no round trip to know, else zero. It may
  /// lack other programs' writes of the last `max_staleness`.
  [[nodiscard]] virtual cache::tick quick_tick(
      const base::pin& held, cache::moment& at,
      std::chrono::milliseconds max_staleness) const noexcept = 0;

  virtual view current() = 0;

  /// A view that has every write so far, even those that `current` is allowed to see late.
  virtual view with_every_write() { return current(); }

  /// The same with every change to the schema too, which costs more.
  virtual view exact() { return current(); }

  /// Appends what a result depends on besides its namespaces.
  virtual void add_dependencies(const view& /*trusted*/, const sql::plan& /*analysed*/,
                                std::vector<cache::dependency>& /*out*/) const {}

  /// Before a fill whose generations are `noted`: why a plan made under `trusted` may not hold for
  /// them, if so. A literal.
  virtual std::string_view check_plan(const view& /*trusted*/,
                                      std::span<const cache::dependency> /*noted*/) {
    return {};
  }

  /// Called once, when the first connection is open.
  virtual void start() = 0;

  /// Whether another process can bump this counter without the bump log learning of it. A hit in
  /// the process must then ask memcached.
  [[nodiscard]] virtual bool must_poll(const cache::counter& source) const = 0;

  /// In a forked child.
  virtual void after_fork() noexcept = 0;

  /// Its state as labelled lines, for `database::status`.
  virtual std::vector<std::pair<std::string, std::string>> describe() = 0;
};

}  // namespace larder::core
