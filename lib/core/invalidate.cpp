#include "core/invalidate.hpp"

#include <larder/errors.hpp>

#include "base/scope_exit.hpp"
#include "base/text.hpp"
#include "core/recording.hpp"
#include "core/writes.hpp"

#include <fmt/core.h>

namespace larder::core {

void invalidate_namespace(caller& from, std::string_view name) {
  recording::spoil("it invalidated a namespace");
  tiers& cache = from.database().cache;
  const std::array counter{cache::counter::named(name)};
  // Last, so that an entry fetched meanwhile from memcached is dropped as well.
  const base::scope_exit in_process{[&] { cache.bump_locally(counter); }};
  if (!cache.shared) return;

  // A first attempt may only find out that a server was restarted.
  for (int attempt = 0; attempt < 2; ++attempt) {
    const auto keys = cache.shared->keys(from.database().engine->identity());
    const bool bumped = keys && cache.shared->bump(*keys, counter);
    if (bumped && keys->fleet().whole) return;
    if (bumped || !keys) break;
  }
  throw cache_error{
      "the namespace may not be invalidated everywhere, since a memcached server does not answer"};
}

void invalidate_table(caller& from, std::optional<std::string_view> table) {
  transact(from, [&] {
    from.with_connection([&](sql::connection& on) {
      if (!table) return on.touch(nullptr);
      const auto found = sql::tables_named(on, *table);
      if (found.empty() || found.front()->is_view) {
        throw usage_error{fmt::format("there is no table named {}", base::excerpt(*table))};
      }
      for (const auto& each : found) on.touch(each);
    });
  });
}

}  // namespace larder::core
