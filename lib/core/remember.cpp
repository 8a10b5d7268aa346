#include "core/remember.hpp"

#include "core/read_through.hpp"
#include "core/reads.hpp"
#include "core/recording.hpp"
#include "core/still_current.hpp"

namespace larder::core {
namespace {

/// What `body` read, which any outer recording also gets. Nothing if it could not all be cached.
std::optional<std::vector<cache::dependency>> recorded(context& database,
                                                       detail::function_ref<void()> body) {
  std::vector<cache::dependency> read;
  cache::clock::time_point expires;
  {
    const recording inner{database};
    body();
    if (!inner.spoiled().empty()) return {};
    read.assign(inner.dependencies().begin(), inner.dependencies().end());
    expires = inner.expires();
  }
  recording::note(database, read, expires);
  return read;
}

}  // namespace

detail::object remember(caller& from, const detail::shape& form, std::string_view layout,
                        std::string_view request,
                        detail::function_ref<void(detail::buffer&)> compute) {
  context& database = from.database();
  detail::reader in{request};
  const std::string_view name = in.next().bytes();
  const entry_settings settings{in.rest()};
  const table_limits limits{database.settings};
  // Names often hold users' values, so all remembered objects count as one statement.
  tally& counts = database.cache.counted.for_statement("(remember)");

  view trusted = view_for(from);
  if (settings.ttl.value_or(limits.ttl) == lifetime::zero()) trusted.bypass = "its ttl is zero";
  if (!trusted.bypass.empty()) {
    recording::spoil("a read inside it could not be cached");
    counts.bypass(trusted.bypass);
    detail::row_set made;
    compute(made.bytes);
    return form.decode(made).value;
  }

  std::string key_storage;
  wanted entry;
  entry.key = key_for(from, {form.id(), request}, key_storage);
  entry.arguments = name;
  entry.is_fragment = true;
  entry.wants_lease = true;
  const read_terms terms{form, layout, from.talk().state(), settings, limits, counts};
  read_through{database, trusted, terms}.run({&entry, 1}, [&](std::span<wanted* const>) {
    const recording inner{database};
    // Its own namespaces first, with the generations that they had before anything was read.
    recording::note(database, entry.dependencies, entry.ends);
    compute(entry.rows.bytes);
    entry.dependencies.assign(inner.dependencies().begin(), inner.dependencies().end());
    entry.ends = inner.expires();
    entry.unstorable = inner.spoiled();
  });
  return std::move(entry.value);
}

bool read_at_one_moment(caller& from, detail::function_ref<detail::object()> first,
                        detail::function_ref<void(const detail::object&)> then) {
  context& database = from.database();
  const view before = view_for(from);
  if (!before.bypass.empty()) return false;
  detail::object found;
  const auto read = recorded(database, [&] { found = first(); });
  if (!read) return false;
  if (before.log_has_all_tables) {
    then(found);
  } else {
    recorded(database, [&] { then(found); });  // So that `max_staleness` does not apply.
  }
  // A fill can have a write that its view lacks, and so be newer than the entries beside it.
  return still_current(database, before, database.consistency->with_every_write(), *read);
}

}  // namespace larder::core
