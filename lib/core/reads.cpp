#include "core/reads.hpp"

#include "base/text.hpp"
#include "core/read_through.hpp"
#include "core/recording.hpp"

#include <algorithm>

namespace larder::core {
namespace {

bool has_unstable_word(const sql::plan& analysed, std::string_view arguments) {
  if (analysed.unstable_words.empty()) return false;
  for (detail::reader in{arguments}; !in.done();) {
    const value argument = in.next();
    const auto mentioned = [&](std::string_view word) {
      return base::mentions(argument.bytes(), word);
    };
    if (argument.type() == kind::text && std::ranges::any_of(analysed.unstable_words, mentioned)) {
      return true;
    }
  }
  return false;
}

/// Runs `query` for entries that may be stored, and times it.
template <class Query>
void fill(caller& from, const view& trusted, const known_plan& plan, const read_terms& terms,
          std::span<wanted* const> entries, Query query) {
  const auto missed =
      std::ranges::find_if(entries, [](const wanted* each) { return !each->source; });
  const std::string_view doubt = missed == entries.end() ? ""
                                                         : from.database().consistency->check_plan(
                                                               trusted, (*missed)->dependencies);
  from.with_connection([&](sql::connection& on) {
    on.expect_fill(doubt.empty() ? &plan.analysed : nullptr);
    const base::scope_exit filled{[&] { on.expect_fill(nullptr); }};
    const auto began = terms.counts.start_query();
    std::string_view unstable = query(on);
    terms.counts.end_query(began);
    if (!doubt.empty()) unstable = doubt;
    if (on.state().digest != terms.state.digest) unstable = "the pool's connections differ";
    for (wanted* entry : entries) entry->unstorable = unstable;
  });
}

read_result read_uncached(caller& from, const known_statement& known, const sql_read& request,
                          std::string_view reason, bool only_reads = false) {
  sql::outcome result;
  run_uncached(from, known,
               {.sql = known.sql,
                .arguments = request.sql.arguments,
                .stream_after = request.stream_after,
                .only_reads = only_reads},
               reason, result);
  return {request.form.decode(result.rows).value, result.wrote ? origin::write : origin::bypass,
          std::string{result.wrote ? "" : reason}, result.changed, std::move(result.rest)};
}

}  // namespace

view view_for(caller& from) {
  context& database = from.database();
  const conversation& talk = from.talk();
  if (talk.in_transaction() || talk.transact_depth > 0) return {.bypass = "it is in a transaction"};
  if (talk.is_streaming()) return {.bypass = "another result is still being fetched"};
  if (!database.caching) return {.bypass = "caching is switched off"};
  if (!talk.state().bypass.empty()) return {.bypass = talk.state().bypass};
  view trusted = database.consistency->current();
  if (trusted.bypass.empty() && !trusted.keys && !database.cache.local.enabled()) {
    return {.bypass = database.cache.shared ? "memcached does not answer"
                                            : "there is no memcached, and local_bytes is 0"};
  }
  return trusted;
}

std::shared_ptr<const known_plan> plan_of(caller& from, const known_statement& known,
                                          const view& trusted) {
  const std::uint64_t state = from.talk().state().digest;
  return from.database().known.plan_for(known, trusted.schema, state, [&] {
    return from.with_connection([&](sql::connection& on) { return on.analyse(known.sql); });
  });
}

std::string_view bypass_reason(const known_plan& plan, const entry_settings& settings,
                               std::string_view arguments) {
  if (plan.analysed.writes) return "it may write";
  if (!plan.analysed.bypass.empty()) return plan.analysed.bypass;
  if (plan.limits.is_uncached) return "one of its tables is left uncached";
  if (settings.ttl.value_or(plan.limits.ttl) == lifetime::zero()) return "its ttl is zero";
  if (has_unstable_word(plan.analysed, arguments)) return "a parameter names a time or a time zone";
  return {};
}

cache::local_key key_for(caller& from, cache::local_key key, std::string& storage) {
  const conversation& talk = from.talk();
  if (talk.is_plain()) return key;
  static const std::uint32_t with_state = detail::new_key_space();
  storage = base::bytes_of(talk.state().digest);
  storage += base::bytes_of(key.space);
  storage += key.bytes;
  return {with_state, storage};
}

bool standing_bypass::holds_for(caller& from) const {
  if (!plan || !from.talk().is_plain()) return false;
  const base::pin held;
  cache::moment at;
  return from.database().consistency->quick_tick(held, at, {}) == found_at;
}

read_result read(caller& from, const sql_read& request) {
  context& database = from.database();
  const auto known = one_statement(database, request.sql);
  const entry_settings settings{request.settings};
  if (known->sql.action != sql::verb::query) {
    return read_uncached(from, *known, request, "it is not a select");
  }
  const view trusted = view_for(from);
  if (!trusted.bypass.empty()) return read_uncached(from, *known, request, trusted.bypass);
  const auto plan = plan_of(from, *known, trusted);
  const std::string_view arguments = request.sql.arguments;
  if (const auto reason = bypass_reason(*plan, settings, arguments); !reason.empty()) {
    read_result found = read_uncached(from, *known, request, reason, plan->analysed.only_reads);
    if (reason == plan->analysed.bypass && from.talk().is_plain()) {
      found.standing = {plan, trusted.now};
    }
    return found;
  }

  std::string key_storage;
  std::unique_ptr<sql::cursor> rest;
  wanted entry;
  entry.key = key_for(from, request.key, key_storage);
  entry.arguments = arguments;
  entry.shadow = request.shadow;
  entry.wants_lease = !plan->place.dependencies(arguments, entry.dependencies);
  database.consistency->add_dependencies(trusted, plan->analysed, entry.dependencies);
  const read_terms terms{request.form, known->sql.text, from.talk().state(),
                         settings,     plan->limits,    *plan->counts};
  read_through{database, trusted, terms}.run({&entry, 1}, [&](std::span<wanted* const> open) {
    fill(from, trusted, *plan, terms, open, [&](sql::connection& on) {
      const std::size_t limit =
          request.stream_after != 0 ? database.settings.max_entry_bytes + 1 : 0;
      sql::outcome result;
      on.run({known->sql, arguments, false, trusted.schema, limit}, result);
      entry.rows = std::move(result.rows);
      rest = std::move(result.rest);
      return rest ? "the result is over max_entry_bytes" : result.unstable;
    });
  });
  if (rest && entry.source == origin::hit) {  // A shadow check outgrew the entry that it checked.
    from.with_connection([&](sql::connection&) { rest.reset(); });
  }
  return {std::move(entry.value), *entry.source, std::string{entry.unstorable}, 0, std::move(rest)};
}

void read_many(caller& from, const detail::shape& form, std::uint32_t key_space,
               const known_statement& known, std::span<const batch_item> items, batch_query query) {
  const entry_settings settings{{}};
  const view trusted = view_for(from);
  const auto plan = trusted.bypass.empty() ? plan_of(from, known, trusted) : nullptr;
  const std::string_view reason = plan ? bypass_reason(*plan, settings, {}) : trusted.bypass;

  std::vector<wanted> entries(items.size());
  const auto query_for = [&](sql::connection& on, std::span<wanted* const> open) {
    std::vector<std::string_view> arguments;
    std::vector<detail::row_set*> rows;
    for (wanted* entry : open) {
      arguments.push_back(entry->arguments);
      rows.push_back(&entry->rows);
    }
    return query(on, arguments, rows);
  };
  for (std::size_t i = 0; i < items.size(); ++i) entries[i].arguments = items[i].arguments;

  if (reason.empty()) {
    std::vector<std::string> key_storage(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) {
      entries[i].key = key_for(from, {key_space, items[i].arguments}, key_storage[i]);
      entries[i].shadow = items[i].shadow;
      plan->place.dependencies(items[i].arguments, entries[i].dependencies);
      from.database().consistency->add_dependencies(trusted, plan->analysed,
                                                    entries[i].dependencies);
    }
    const read_terms terms{form,     known.sql.text, from.talk().state(),
                           settings, plan->limits,   *plan->counts};
    read_through{from.database(), trusted, terms}.run(entries, [&](std::span<wanted* const> open) {
      fill(from, trusted, *plan, terms, open,
           [&](sql::connection& on) { return query_for(on, open); });
    });
  } else {
    std::vector<wanted*> all;
    all.reserve(entries.size());
    for (wanted& entry : entries) all.push_back(&entry);
    check_transact(from, known.sql);
    const auto began = known.counts->start_query();
    from.with_connection([&](sql::connection& on) { query_for(on, all); });
    count_bypass(*known.counts, reason, began, items.size());
    for (wanted& entry : entries) entry.value = form.decode(entry.rows).value;
  }
  for (std::size_t i = 0; i < items.size(); ++i) *items[i].value = std::move(entries[i].value);
}

}  // namespace larder::core
