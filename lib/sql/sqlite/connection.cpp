#include "sql/sqlite/connection.hpp"

#include <larder/errors.hpp>

#include "base/scope_exit.hpp"
#include "base/text.hpp"
#include "sql/sqlite/engine.hpp"
#include "sql/sqlite/pragmas.hpp"
#include "sql/sqlite/shim.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace larder::sql::sqlite {

connection::compiled::compiled(handle& owner, const statement& sql)
    : program{owner, sql.text}, read_only{sqlite3_stmt_readonly(program.native()) != 0} {
  // SQLite takes $2 for a name, and numbers names in order of appearance.
  const int count = sqlite3_bind_parameter_count(program.native());
  const bool by_dollar = count > 0 && sql.text.find('$') != std::string::npos;
  for (int position = 1; position <= count; ++position) {
    const char* name =
        by_dollar ? sqlite3_bind_parameter_name(program.native(), position) : nullptr;
    const auto number =
        name != nullptr && *name == '$' ? base::parse<std::size_t>(name + 1) : std::nullopt;
    bindings.emplace_back(number.value_or(position) - 1, position);
  }
  std::ranges::sort(bindings);
  if (count > 0 && bindings.back().first + 1 != sql.argument_count) {
    throw usage_error{"SQLite counts the placeholders differently; use ?, :name or $1"};
  }

  const bool is_plain = sql.action == verb::query || sql.action == verb::change;
  const bool is_checkpoint =
      sql.action == verb::other && base::mentions(sql.text, "wal_checkpoint");
  if (sql.action == verb::other && base::mentions(sql.text, "optimize")) read_only = false;
  if (read_only || is_checkpoint || sql.action == verb::transaction) return;
  if (!is_plain) changes_everything = "the schema changed";
  if (is_plain && base::mentions(sql.outline, "sqlite_")) {
    changes_everything = "one of SQLite's own tables was written";
  }
}

void connection::compiled::refresh_heading() {
  if (std::exchange(heading_version, program.recompilations()) == heading_version) return;
  heading.clear();
  column_count = sqlite3_column_count(program.native());
  for (int column = 0; column < column_count; ++column) {
    const char* type = sqlite3_column_decltype(program.native(), column);
    heading.put_text(sqlite3_column_name(program.native(), column));
    heading.put_text(type != nullptr ? type : "");
  }
}

connection::parts::parts(engine& owner, std::unique_ptr<handle> opened)
    : native{std::move(opened)},
      schema{*native, owner.user()},
      plans{*native, schema},
      writes{*native, schema, owner.watch(), owner.has_one_connection()} {}

connection::connection(engine& owner, std::unique_ptr<handle> opened)
    : engine_{owner}, open_{std::make_unique<parts>(owner, std::move(opened))} {
  follow_locking_mode();
  engine_.enrol(*this);
}

connection::~connection() {
  open_.reset();
  if (exclusive_) engine_.watch().resume();
  engine_.strike_off(*this);
}

bool connection::let_go() {
  if (!open_) return true;
  const bool idle = sqlite3_txn_state(open_->native->native(), nullptr) == SQLITE_TXN_NONE;
  open_->native->disown();
  if (idle && !exclusive_) {
    open_.reset();
    return true;
  }
  [[maybe_unused]] const parts* left_open = open_.release();
  return false;
}

void connection::run(const call& request, outcome& result) {
  if (request.schema != 0 && request.schema != schema_seen_) {
    // A statement that opens no table would never notice a new schema by itself.
    const catalog::snapshot reload{open_->schema};
    open_->statements.clear();
    schema_seen_ = request.schema;
  }
  const statement& sql = request.sql;
  if (sql.action == verb::definition || sql.action == verb::other) {
    digest_.reset();
    // Not kept: some pragmas act when they are prepared, and a definition runs once.
    if (const std::string name = pragma_set_by(sql); !name.empty()) {
      return run_pragma(name, request, result);
    }
    compiled once{*open_->native, sql};
    return run_compiled(once, request, result);
  }
  const auto code = open_->statements.get(
      sql.text, [&] { return std::make_shared<compiled>(*open_->native, sql); });
  run_compiled(*code, request, result);
}

void connection::run_compiled(compiled& code, const call& request, outcome& result) {
  prepared& program = code.program;
  open_->writes.begin_statement(request.mass);
  const base::scope_exit finish{[&] {
    program.reset();
    open_->writes.end_statement();
  }};
  if (!code.changes_everything.empty()) {
    open_->writes.written().add_everything(code.changes_everything);
  }

  detail::reader arguments{request.arguments};
  value argument;
  std::size_t taken = 0;
  for (const auto& [number, position] : code.bindings) {
    for (; taken <= number; ++taken) argument = arguments.next();
    program.bind(position, argument);
  }

  sqlite3* native = open_->native->native();
  const auto changes_before = sqlite3_total_changes64(native);
  clock_was_read = false;
  bool more = program.step();
  code.refresh_heading();
  detail::row_set& rows = result.rows;
  rows.column_count = static_cast<std::size_t>(code.column_count);
  rows.bytes.append(code.heading.view());
  for (; more; more = program.step()) {
    if (rows.column_count > 0) ++rows.row_count;
    for (int column = 0; column < code.column_count; ++column)
      rows.bytes.put(program.column(column));
  }

  if (clock_was_read) result.unstable = "it reads the clock";
  result.wrote = !code.read_only || code.column_count == 0;
  const bool counts_rows = request.sql.action == verb::query || request.sql.action == verb::change;
  if (counts_rows && sqlite3_total_changes64(native) != changes_before) {
    result.changed = sqlite3_changes64(native);
  }
}

void connection::run_pragma(const std::string& name, const call& request, outcome& result) {
  const bool alone = needs_file_alone(name);
  if (alone) {
    engine_.close_idle();
    engine_.watch().suspend();
  }
  const base::scope_exit reopen{[&] {
    if (alone) engine_.watch().resume();
  }};
  compiled once{*open_->native, request.sql};
  run_compiled(once, request, result);
  if (alone) follow_locking_mode();
  if (is_connection_setting(name)) result.setting = name;
}

// An exclusive connection takes no locks that the shim could see, and lets nobody else read.
void connection::follow_locking_mode() {
  const bool exclusive = !engine_.has_one_connection() && locks_exclusively(*open_->native);
  if (exclusive == std::exchange(exclusive_, exclusive)) return;
  if (exclusive) return engine_.watch().suspend();
  engine_.watch().resume();
  const catalog::snapshot drops_the_lock{open_->schema};
}

plan connection::analyse(const statement& sql) {
  return open_->plans.analyse(sql);
}

std::shared_ptr<const table_info> connection::describe(std::string_view name) {
  const catalog::snapshot held{open_->schema};
  return open_->schema.find(name);
}

std::vector<std::string> connection::table_names() {
  const catalog::snapshot held{open_->schema};
  return open_->schema.table_names();
}

void connection::touch(const std::shared_ptr<const table_info>& table) {
  open_->writes.begin_statement(true);
  const base::scope_exit finish{[&] { open_->writes.end_statement(); }};
  changes& written = open_->writes.written();
  table ? written.add_mass(table) : written.add_everything("it was asked for");
  // Storing the number that is already there still rewrites its page, which moves the mark.
  const std::int64_t version = prepared{*open_->native, "PRAGMA main.user_version"}.scalar();
  open_->native->execute(fmt::format("PRAGMA main.user_version = {}", version));
}

bool connection::in_transaction() const {
  return open_ && sqlite3_get_autocommit(open_->native->native()) == 0;
}

connection_state connection::state() {
  if (!digest_) digest_ = state_digest(*open_->native);
  const bool traceable = open_->writes.sees_commits() && !engine_.shares_page_cache();
  return {*digest_, traceable ? "" : "the URL's shared cache or VFS hides commits"};
}

}  // namespace larder::sql::sqlite
