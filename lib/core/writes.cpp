#include "core/writes.hpp"

#include <larder/errors.hpp>

#include "base/text.hpp"
#include "core/recording.hpp"
#include "sql/lexer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace larder::core {
namespace {

constexpr std::string_view not_a_query = "it was run as a write";

void check_arguments(const sql::statement& sql, std::size_t given) {
  if (sql.argument_count == given) return;
  throw usage_error{fmt::format(
      "the statement takes {} parameter(s), but {} were given: {} (constants show as ? too)",
      sql.argument_count, given, base::excerpt(sql.outline))};
}

bool ends_transaction(const sql::statement& sql, const sql::dialect& rules) {
  if (sql.action != sql::verb::transaction) return false;
  sql::lexer tokens{sql.text, rules};
  if (!tokens.next().is_any({"commit", "end", "rollback", "abort"})) return false;
  return !tokens.next().is("to") && !tokens.next().is("to");
}

void check_alive(const conversation& talk) {
  if (talk.transact_depth > 0 && !talk.in_transaction()) {
    throw transaction_aborted{"an earlier error rolled the transaction back; run it again"};
  }
}

void run_on(sql::connection& on, conversation& talk, const sql::call& request,
            sql::outcome& result) {
  try {
    on.run(request, result);
  } catch (const commit_unknown&) {
    talk.forget_transaction();
    throw;
  }
}

/// Runs larder's own BEGIN, COMMIT and the like, which are not counted.
void control(caller& from, std::string_view text) {
  const auto known = from.database().known.single(text);
  sql::outcome ignored;
  from.with_connection([&](sql::connection& on) {
    run_on(on, from.talk(), {known->sql, {}}, ignored);
  });
}

// NOLINTNEXTLINE(misc-no-recursion): once at most.
void undo(caller& from, std::size_t depth) noexcept {
  try {
    if (!from.talk().in_transaction()) return;
    if (depth == 0) return control(from, "ROLLBACK");
    control(from, fmt::format("ROLLBACK TO larder_{}", depth));
    control(from, fmt::format("RELEASE larder_{}", depth));
  } catch (const std::exception& problem) {
    from.database().cache.events.log(log_level::error, problem.what());
    if (depth > 0) undo(from, 0);  // The outer transaction must not commit what this one did.
  }
}

}  // namespace

std::shared_ptr<const known_statement> one_statement(context& database, const bound_sql& sql) {
  auto known = database.known.single(sql.text);
  if (!known) {
    throw usage_error{fmt::format(
        "this call takes one statement, but the text holds {}; only execute with no parameters "
        "runs a script",
        sql::split(sql.text, database.engine->rules()).statements.size())};
  }
  check_arguments(known->sql, sql.argument_count);
  return known;
}

void check_transact(caller& from, const sql::statement& sql) {
  const conversation& talk = from.talk();
  check_alive(talk);
  if (talk.transact_depth > 0 && ends_transaction(sql, from.database().engine->rules())) {
    throw usage_error{"transact ends its own transaction: return to commit, or throw to roll back"};
  }
}

void count_bypass(tally& counts, std::string_view reason, const tally::timing& began,
                  std::size_t reads) {
  recording::spoil("a read inside it could not be cached");
  counts.end_query(began);
  counts.bypass(reason, reads);
}

void run_uncached(caller& from, const known_statement& known, const sql::call& request,
                  std::string_view reason, sql::outcome& result) {
  conversation& talk = from.talk();
  check_transact(from, known.sql);
  const bool may_be_read = known.sql.action != sql::verb::change;
  const auto began = may_be_read ? known.counts->start_query() : tally::timing{};
  from.with_connection([&](sql::connection& on) {
    run_on(on, talk, request, result);
    if (!result.setting.empty()) talk.note_setting(result.setting, known.sql);
  });
  if (result.wrote) {
    recording::spoil("it wrote to the database");
    known.counts->write();
  } else {
    count_bypass(*known.counts, reason, began);
  }
}

void write(caller& from, const bound_sql& sql, sql::outcome& result, bool mass) {
  const auto known = one_statement(from.database(), sql);
  run_uncached(from, *known, {known->sql, sql.arguments, mass}, not_a_query, result);
}

void run_script(caller& from, const bound_sql& sql, sql::outcome& result) {
  context& database = from.database();
  if (sql.argument_count > 0 || database.known.single(sql.text)) return write(from, sql, result);

  // All are read before any runs, so that a text that is refused changes nothing.
  std::vector<std::shared_ptr<const known_statement>> all;
  for (const std::string_view text : sql::split(sql.text, database.engine->rules()).statements) {
    all.push_back(one_statement(database, {text}));
  }
  const bool as_one = std::ranges::all_of(all, [](const auto& each) {
    return each->sql.action != sql::verb::transaction && each->sql.action != sql::verb::other;
  });
  std::size_t done = 0;
  const auto run_all = [&] {
    for (const auto& known : all) {
      const std::int64_t changed = std::exchange(result, {}).changed;
      run_uncached(from, *known, {known->sql, {}}, not_a_query, result);
      result.changed += changed;
      ++done;
    }
  };
  const bool was_in_transaction = from.talk().in_transaction();
  try {
    as_one && !all.empty() ? transact(from, run_all) : run_all();
  } catch (const commit_unknown&) {
    throw;
  } catch (soci::soci_error& problem) {
    if (!was_in_transaction) undo(from, 0);
    problem.add_context(
        fmt::format("in statement {} of {} ({})", std::min(done + 1, all.size()), all.size(),
                    as_one ? "none of them holds"
                           : "earlier ones hold unless they were in an open transaction"));
    throw;
  }
  result.wrote = true;
}

void transact(caller& from, detail::function_ref<void()> body) {
  recording::spoil("it ran a transaction");
  const sql::dialect& rules = from.database().engine->rules();
  const bool nested = from.talk().in_transaction() || from.talk().transact_depth > 0;
  const std::size_t depth = nested ? from.talk().transact_depth + 1 : 0;
  check_alive(from.talk());
  control(from, nested ? fmt::format("SAVEPOINT larder_{}", depth) : std::string{rules.begin});

  conversation& talk = from.talk();
  ++talk.transact_depth;
  const base::scope_exit leave{[&] {
    --talk.transact_depth;
    from.settle(talk);
  }};
  try {
    body();
    check_alive(talk);
    control(from, nested ? fmt::format("RELEASE larder_{}", depth) : "COMMIT");
  } catch (...) {
    undo(from, depth);
    throw;
  }
}

}  // namespace larder::core
