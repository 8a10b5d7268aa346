#include "sql/postgresql/connection.hpp"

#include <larder/errors.hpp>

#include "base/scope_exit.hpp"
#include "sql/postgresql/analyser.hpp"
#include "sql/postgresql/fence_locks.hpp"
#include "sql/postgresql/self_committing.hpp"
#include "sql/postgresql/types.hpp"
#include "sql/postgresql/values.hpp"

#include <soci/postgresql/soci-postgresql.h>

#include <utility>

namespace larder::sql::postgresql {
namespace {

constexpr const char* find_relation_sql = R"(
SELECT coalesce(to_regclass(quote_ident($1))::oid,
  (SELECT min(c.oid) FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
   WHERE nspname || '.' || relname = $1)) AS larder_relation)";

/// Whether a statement that was prepared earlier may have failed only for that reason.
bool may_be_outdated(const std::string& sqlstate) {
  return base::is_one_of(sqlstate, {"0A000", "26000", "42804", "42883", "22P02"});
}

void report(const result& answer, const statement& sql, outcome& out) {
  const std::string_view command = answer.tag().substr(0, answer.tag().find(' '));
  const bool changes_rows =
      base::is_one_of(command, {"insert", "update", "delete", "merge", "copy"});
  if (changes_rows)
    out.changed = base::parse<std::int64_t>(PQcmdTuples(answer.native())).value_or(0);
  out.wrote = out.wrote || changes_rows || sql.action == verb::change ||
              PQresultStatus(answer.native()) != PGRES_TUPLES_OK;
}

}  // namespace

connection::connection(exchange& source, sampler& schema, const options& user)
    : source_{source},
      schema_{schema},
      user_{user},
      line_{source},
      state_{line_},
      transaction_{line_, schema} {
  // Time points are read in this style alone. The order of day and month in input stays.
  if (!line_.reported("DateStyle").starts_with("ISO")) ask(line_, "SET DateStyle = ISO");
  if (user.on_connect) user.on_connect(line_.session());
  state_.parsing_has_changed();
  state_.current();
}

std::shared_ptr<prepared> connection::statement_for(const statement& sql) {
  auto latest = schema_.known_catalog();
  if (latest != names_) statements_.clear();
  names_ = std::move(latest);
  auto code = statements_.get(sql.text,
                              [&] { return std::make_shared<prepared>(line_, sql, names_->code); });
  if (code->words.names_moving_time) statements_.erase(sql.text);
  return code;
}

void connection::run(const call& request, outcome& result) {
  const base::scope_exit afterwards{[&] { tidy_up(); }};
  const std::uint64_t notices = transaction_.notices();
  const postgresql::result answer = run_with_retry(request, result);
  result.wrote = transaction_.notices() != notices;
  report(answer, request.sql, result);
  read_rows(answer, *names_, result.rows);
}

void connection::tidy_up() noexcept {
  const bool ended = !in_transaction();
  if (ended) transaction_.forget();
  if (state_.parsing_has_changed() ||
      (ended && std::exchange(names_changed_in_transaction_, false))) {
    statements_.clear();
  }
  if (state_.has_drifted()) line_.give_up();
}

result connection::run_with_retry(const call& request, outcome& out) {
  const bool on_its_own = line_.is_idle();
  const bool only_reads = filling_ != nullptr || request.only_reads;
  if (on_its_own && !only_reads) schema_.listener().follow_schema();
  for (;;) {
    const auto code = statement_for(request.sql);
    if (on_its_own && code->words.may_commit) return run_committing(*code, request);
    const bool was_prepared = code->is_on_server();
    try {
      return run_once(*code, request, out);
    } catch (const soci::postgresql_soci_error& problem) {
      const std::string sqlstate = problem.sqlstate();
      if (on_its_own) line_.roll_back();
      if (on_its_own) transaction_.forget();
      // VACUUM and its like refuse a transaction at once; a procedure that was not known to
      // commit does when it first tries.
      if (on_its_own && code->words.run_as == handling::may_write &&
          request.sql.action != verb::query && request.sql.action != verb::change &&
          (sqlstate == "25001" || sqlstate == "2D000")) {
        // A partition that is detached concurrently is gone from the first of two commits.
        if (sqlstate == "2D000" || base::mentions(request.sql.text, "detach")) {
          return run_committing(*code, request);
        }
        return self_committing{line_, transaction_, *code, request.arguments}.run_alone(schema_);
      }
      if (!was_prepared || !may_be_outdated(sqlstate)) throw;
      statements_.erase(request.sql.text);
      if (!on_its_own || !line_.is_open()) throw;
    } catch (...) {
      if (on_its_own) line_.roll_back();
      throw;
    }
  }
}

result connection::run_once(prepared& code, const call& request, outcome& out) {
  const wording& words = code.words;
  if (line_.is_idle() && (filling_ != nullptr || request.only_reads))
    return read(code, request, out);
  if (line_.is_aborted() && words.run_as != handling::control) {
    if (words.run_as == handling::commit) line_.roll_back();
    refuse_aborted();
  }
  state_.expect(words, request.arguments, *names_);
  if (words.resets_all && user_.on_connect) state_.doubt();  // Its custom settings go unseen.
  if (words.changes_names) {
    statements_.clear();
    names_changed_in_transaction_ = true;
  }
  if (words.run_as == handling::may_write) return run_signed(code, request);
  if (words.run_as == handling::commit && !line_.is_idle()) return commit(code);

  transaction_.doubt_signature();
  const prepared::binding bound = code.bind(request.arguments);
  pipeline commands{line_};
  const std::size_t answer = code.send(commands, bound);
  commands.run();
  if (words.drops_statements) {
    statements_.clear();
    line_.forget_names();
  }
  if (words.run_as == handling::control && names_changed_in_transaction_) statements_.clear();
  return std::move(commands[answer]);
}

result connection::read(prepared& code, const call& request, outcome& out) {
  const prepared::binding bound = code.bind(request.arguments);
  prepared::form& form = *bound.chosen;
  if (&form != code.inferred() && !form.is_cacheable) {
    form.is_cacheable =
        postgresql::analyse(line_, schema_, state().digest, request.sql, code.words, form.types)
            .bypass.empty();
  }
  if (!form.is_cacheable.value_or(true)) {
    out.unstable = "the types of its arguments choose a function that cannot be cached";
    state_.expect(code.words, request.arguments, *names_);
    return run_signed(code, request);
  }
  std::vector<Oid> tables;
  if (filling_ != nullptr) {
    for (const auto& table : filling_->reads) tables.push_back(table->id);
  }

  pipeline commands{line_};
  const std::size_t probe = tables.empty() ? 0 : commands.kept(probe_fences, {array_of(tables)});
  if (!tables.empty()) commands.end_transaction();
  const std::size_t answer = code.send(commands, bound);
  commands.run();
  if (!tables.empty() && !commands[probe].truth())
    out.unstable = "a write to its tables is being committed";
  if (state_.parsing_has_changed()) {
    out.unstable = "the server's settings changed";
    statements_.clear();
  }
  return std::move(commands[answer]);
}

result connection::run_signed(prepared& code, const call& request) {
  const bool on_its_own = line_.is_idle();
  const prepared::binding bound = code.bind(request.arguments);
  transaction_.begin_statement(request.mass);
  if (code.words.may_define) transaction_.suspect_schema_change();
  if (code.words.may_define || code.words.hides_state) transaction_.suspect_cursor();

  pipeline commands{line_};
  if (on_its_own) commands.kept("BEGIN");
  transaction_.sign(commands);
  const std::size_t answer = code.send(commands, bound);
  const bool may_reset = code.words.may_leave_state;
  const std::size_t signature = may_reset ? transaction::ask_for_signature(commands) : 0;
  on_its_own ? transaction_.run_and_seal(commands, code.last_written) : commands.run();
  if (may_reset) transaction_.check_signature(commands[signature]);
  if (on_its_own) {
    code.last_written = transaction_.tables();
    transaction_.finish("COMMIT");
  }
  return std::move(commands[answer]);
}

result connection::run_committing(prepared& code, const call& request) {
  state_.expect(code.words, request.arguments, *names_);
  if (code.words.changes_names) statements_.clear();
  return self_committing{line_, transaction_, code, request.arguments}.run_fenced(source_);
}

result connection::commit(const prepared& code) {
  bool committed = false;
  const base::scope_exit ended{[&] {
    if (!committed) line_.roll_back();  // As the server does when a commit fails.
    transaction_.forget();              // AND CHAIN begins the next at once.
  }};
  transaction_.begin_statement(false);
  pipeline commands{line_};
  transaction_.sign(commands);  // For deferred triggers.
  transaction_.run_and_seal(commands, transaction_.tables());
  transaction_.finish(code.words.text);
  committed = true;
  return result{PQmakeEmptyPGresult(line_.native(), PGRES_COMMAND_OK)};
}

void connection::prepare(const statement& sql) {
  if (sql.action == verb::query || sql.action == verb::change) statement_for(sql)->inferred();
}

bool connection::takes_bytes(const statement& sql, std::size_t argument) {
  const auto code = statement_for(sql);
  const prepared::form* form = code->inferred();
  for (std::size_t i = 0; form != nullptr && i < form->types.size(); ++i) {
    if (code->words.slots[i].argument == argument && form->types[i] == types::bytea) return true;
  }
  return false;
}

// NOLINTNEXTLINE(misc-no-recursion): once at most.
plan connection::analyse(const statement& sql) {
  // Locks pile up in a transaction, and would be taken for the statement's.
  if (!line_.is_idle()) return connection{source_, schema_, user_}.analyse(sql);
  statements_.erase(sql.text);  // Its types may be those of an earlier schema.
  const auto code = statement_for(sql);
  const prepared::form* form = code->inferred();
  if (form != nullptr)
    return postgresql::analyse(line_, schema_, state().digest, sql, code->words, form->types);
  plan untyped;
  untyped.writes = sql.action == verb::change;
  untyped.bypass = "the server cannot infer the types of its parameters; add a cast";
  return untyped;
}

std::shared_ptr<const table_info> connection::describe(std::string_view name) {
  const Oid id = ask(line_, find_relation_sql, {std::string{name}}).number();
  if (id == 0) return nullptr;
  relation_map found = read_relations(line_, user_, id);
  return found.empty() ? nullptr : std::make_shared<const table_info>(std::move(found[id].own));
}

std::vector<listed_table> connection::tables() {
  const auto fresh = schema_.fresh_catalog();
  const auto latest = fresh ? fresh : schema_.known_catalog();
  std::vector<listed_table> all;
  for (const auto& [id, each] : latest->relations) {
    if (each.family->id == id && !each.own.is_view && each.own.bare_name() != "larder_journal") {
      all.push_back({each.own.name, std::string{each.own.bare_name()}, each.bypass});
    }
  }
  std::ranges::sort(all, {}, &listed_table::name);
  return all;
}

void connection::touch(const std::shared_ptr<const table_info>& table) {
  transaction_.touch(table ? table->id : whole_schema);
}

soci::session& connection::native() {
  transaction_.hand_over();
  state_.doubt();
  statements_.clear();
  was_lent_ = true;
  return line_.session();
}

connection_state connection::state() {
  if (line_.is_idle() && std::exchange(was_lent_, false)) {
    // A rollback to a savepoint could have brought back the signature.
    if (!transaction_.tables().empty()) transaction_.announce_everything();
    transaction_.forget();
    schema_.listener().committed_unseen();
  }
  state_.follow(*schema_.known_catalog());
  return state_.current();
}

}  // namespace larder::sql::postgresql
