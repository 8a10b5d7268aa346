#include "sql/postgresql/transaction.hpp"

#include <larder/errors.hpp>

#include "base/scope_exit.hpp"
#include "sql/postgresql/fence_locks.hpp"
#include "sql/postgresql/fingerprint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace larder::sql::postgresql {
namespace {

/// One character for each row that a statement's triggers report. Past them it is a mass write.
constexpr std::string_view rows_wanted = "........";

/// The query of a new cursor WITH HOLD runs inside COMMIT, after the bumps. It can write only
/// through a volatile function.
constexpr std::string_view commit_may_write_sql = R"(
SELECT NOT current_setting('transaction_read_only')::bool
  AND EXISTS (SELECT FROM pg_catalog.pg_cursors WHERE is_holdable AND creation_time >= now())
  AND EXISTS (SELECT FROM pg_catalog.pg_proc WHERE oid >= 16384 AND provolatile = 'v'
              AND prorettype <> 'pg_catalog.trigger'::regtype
              AND proname NOT IN ('larder_compact', 'larder_sample', 'larder_append'))
  AS larder_commit_may_write)";

/// Whatever still runs at the commit is left unsigned.
///
/// A function can change the schema with no word of it in the statement. The connection's counts
/// of rows written to the catalog show that cheaply, though they may also count earlier ones.
const std::string& seal_sql() {
  static const std::string sql = [] {
    std::string counts = "0";
    const auto add = [&](std::string_view action, std::initializer_list<std::string_view> tables) {
      for (const std::string_view table : tables) {
        counts += fmt::format(" + pg_stat_get_xact_tuples_{}('pg_catalog.pg_{}'::regclass)", action,
                              table);
      }
    };
    // Not new functions, since each analysis makes one.
    add("inserted", {"class", "policy", "enum", "inherits", "auth_members"});
    add("updated", {"class", "attribute", "rewrite", "proc", "policy", "trigger", "namespace",
                    "enum", "authid", "ts_config_map"});
    add("deleted", {"class", "proc", "policy", "trigger", "inherits", "auth_members"});
    return fmt::format(
        "SELECT {} > 0 AS larder_wrote_catalog, set_config('larder.writer', '', true), ({})",
        counts, take_fences);
  }();
  return sql;
}

/// Whether a deferred trigger may have failed only because it was fired early. Its own writes are
/// then checked one statement at a time, where the commit would check them at its end.
bool may_be_checked_too_soon(const result& failure) {
  const std::string_view callers = field_of(failure.native(), PG_DIAG_CONTEXT);
  if (callers.find('\n') == std::string_view::npos) return false;  // Not inside a trigger's SQL.
  const std::string_view state = failure.sqlstate();
  if (base::is_one_of(state, {"23503", "23505", "23P01"})) return true;  // Keys and exclusions.

  // A lost line, a conflict, a lack of room, a busy lock or a cancellation is no check's verdict.
  if (base::is_one_of(state.substr(0, 2), {"08", "40", "53", "55", "57"})) return false;

  // A check in a user's own trigger, on a write by another. An SQL function's text is not shown.
  return std::ranges::any_of(std::array{"insert", "update", "delete", "merge", "\nSQL function"},
                             [&](const char* write) { return base::mentions(callers, write); });
}

}  // namespace

transaction::transaction(line& on, sampler& schema) : line_{on}, schema_{schema} {
  line_.on_notice = [this](const PGresult* notice) { writes_.take(notice); };
}

void transaction::begin_statement(bool mass) {
  if (!signing_) {
    signing_ = schema_.listener().sign();
    writes_.begin_transaction(schema_.known_catalog());
  }
  writes_.written.begin_statement(mass);
}

void transaction::sign(pipeline& commands) {
  if (std::exchange(signed_at_, notices()) == notices()) return;
  // Not set_config, whose snapshot would rule out a later SET TRANSACTION.
  commands.once(
      fmt::format("SET LOCAL larder.writer = '{}{}'", base::hex(signing_->signature), rows_wanted));
}

std::size_t transaction::ask_for_signature(pipeline& commands) {
  return commands.kept(
      "SELECT current_setting('larder.writer') = '' AS larder_unsigned, "
      "pg_current_xact_id_if_assigned() IS NOT NULL");
}

void transaction::check_signature(const result& answer) {
  if (!answer.truth()) return;
  doubt_signature();
  if (answer.truth(0, 1)) writes_.written.add_everything("a write could not be traced");
}

void transaction::touch(Oid table) {
  begin_statement(true);
  if (table == whole_schema) return writes_.written.add_everything("it was asked for");
  writes_.add_mass(table);
  append_unsigned({table});
}

void transaction::announce_everything() {
  forget();
  const base::scope_exit afterwards{[&] {
    line_.roll_back();
    forget();
  }};
  touch(whole_schema);
  pipeline commands{line_};
  commands.once("BEGIN READ WRITE");
  run_and_seal(commands, {});
  finish("COMMIT");
}

void transaction::hand_over() {
  if (line_.is_idle() || line_.is_aborted()) return;
  begin_statement(true);
  if (std::exchange(signing_->signature, 0) == 0) return;
  if (!written().everything().empty()) append_unsigned({whole_schema});
  disown();
  doubt_signature();
  pipeline commands{line_};
  sign(commands);
  commands.run();
}

void transaction::append_unsigned(const std::vector<Oid>& tables) {
  if (tables.empty()) return;
  // Asked here, since this very transaction may have installed or removed larder.
  const result home = ask_kept(line_, home_sql);
  if (home.rows() == 0) return;
  ask(line_, fmt::format("SELECT {}.larder_append($1) AS larder_appended", home.text()),
      {array_of(tables)});
}

void transaction::run_and_seal(pipeline& commands, std::vector<Oid> likely_tables) {
  fenced_ = std::move(likely_tables);
  const bool can_undo = may_have_defined_ || schema_.known_catalog()->has_deferred_triggers;
  if (can_undo) commands.kept("SAVEPOINT larder_deferred");
  const std::size_t fired = commands.kept("SET CONSTRAINTS ALL IMMEDIATE");
  const std::size_t sealed = commands.kept(seal_sql(), {array_of(fenced_)});
  const result* failure = commands.try_run();
  if (can_undo && failure == &commands[fired] && may_be_checked_too_soon(*failure)) {
    return leave_triggers_to_the_commit();
  }
  if (failure != nullptr) failure->raise();
  if (commands[sealed].truth()) suspect_schema_change();
}

void transaction::leave_triggers_to_the_commit() {
  writes_.written.add_everything("a deferred trigger writes during the commit");
  pipeline commands{line_};
  commands.once("ROLLBACK TO larder_deferred");
  commands.kept(seal_sql(), {array_of(fenced_)});
  commands.run();
}

bool transaction::has_changed_schema() {
  // With no transaction id it has written nothing, and may be read-only.
  if (ask_kept(line_, "SELECT pg_current_xact_id_if_assigned() IS NULL AS larder_unwritten")
          .truth()) {
    return false;
  }
  const auto committed = schema_.fresh_catalog();
  return !committed || ask_kept(line_, fingerprint_sql).text() != committed->fingerprint;
}

void transaction::fence_schema() {
  ask_kept(line_, take_fences, {array_of(std::array{whole_schema})});
}

void transaction::finish(const std::string& command) {
  commit_command_ = command;
  if (may_have_defined_ && has_changed_schema()) {
    writes_.written.add_everything("the schema changed");
  }
  if (may_have_declared_ && ask_kept(line_, commit_may_write_sql).truth()) {
    writes_.written.add_everything("a held cursor may write");
  }
  const std::vector<Oid> all = tables();
  if (!std::ranges::includes(fenced_, all)) ask_kept(line_, take_fences, {array_of(all)});
  if (!written().everything().empty()) {
    append_unsigned({whole_schema});
    fence_schema();
  } else if (all.empty()) {
    return commit();
  }
  schema_.listener().commit(*this);
}

void transaction::commit() {
  line_.check();
  if (!line_.is_open()) {
    throw transaction_aborted{"the connection was lost before the commit, so nothing holds"};
  }
  pipeline commands{line_};
  const std::size_t answer = commands.once(commit_command_);
  const result* failure = commands.try_run();
  if (failure != nullptr && commands[answer].failed()) raise_from_commit(line_, *failure);
}

void transaction::forget() {
  writes_.written.clear();
  signing_.reset();
  signed_at_.reset();
  may_have_defined_ = may_have_declared_ = false;
}

void raise_from_commit(const line& on, const result& failure) {
  if (on.is_open()) failure.raise();
  throw commit_unknown{
      fmt::format("the connection was lost during the commit, which may or may not hold; check "
                  "before running it again: {}",
                  PQresultErrorMessage(failure.native()))};
}

}  // namespace larder::sql::postgresql
