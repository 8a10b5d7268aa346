#include "sql/sqlite/connection.hpp"

#include "base/scope_exit.hpp"
#include "sql/sqlite/engine.hpp"
#include "sql/sqlite/pragmas.hpp"
#include "sql/sqlite/shim.hpp"

#include <fmt/core.h>

#include <utility>

namespace larder::sql::sqlite {
namespace {

constexpr std::string_view natively = "the native session was used";

}  // namespace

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
  // The parent's read locks are its own, so ending the child's copy of a select releases nothing.
  if (!in_transaction()) open_->streams.end_all();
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
    // SQLite misses some of the statements that a definition outdates, such as on attached views.
    if (sql.action == verb::definition) open_->statements.clear();
    // Not kept: some pragmas act when they are prepared, and a definition runs once.
    if (const std::string name = pragma_set_by(sql); !name.empty()) {
      return run_pragma(name, request, result);
    }
    compiled once{*open_->native, sql};
    run_compiled(once, request, result);
    return;
  }
  std::shared_ptr<compiled> code = compile(sql);
  if (!run_compiled(*code, request, result, code->read_only && sql.action == verb::query)) return;
  open_->statements.erase(sql.text);
  result.rest = open_->streams.open(std::move(code));
}

void connection::prepare(const statement& sql) {
  if (sql.action != verb::definition && sql.action != verb::other) {
    compile(sql);
  } else if (pragma_set_by(sql).empty()) {
    const compiled once{*open_->native, sql};
  }
}

std::shared_ptr<compiled> connection::compile(const statement& sql) {
  return open_->statements.get(sql.text,
                               [&] { return std::make_shared<compiled>(*open_->native, sql); });
}

/// The schema's version if this connection holds the write lock. Throws nothing.
std::optional<std::int64_t> connection::uncommitted_schema() const {
  if (sqlite3_txn_state(open_->native->native(), "main") != SQLITE_TXN_WRITE) return {};
  try {
    return prepared{*open_->native, "PRAGMA main.schema_version"}.scalar();
  } catch (const std::exception&) {
    return -1;
  }
}

bool connection::run_compiled(compiled& code, const call& request, outcome& result,
                              bool may_stream) {
  // The recorder sees rows that are written between statements, but not definitions.
  if (const auto schema = was_lent_ ? uncommitted_schema() : std::nullopt;
      schema && (schema != schema_left_ || schema == -1)) {
    open_->writes.written().add_everything(natively);
  }
  bool more = false;
  open_->writes.begin_statement(request.mass);
  const base::scope_exit finish{[&] {
    if (!more) code.program.reset();
    open_->writes.end_statement();
    if (was_lent_) schema_left_ = uncommitted_schema();
  }};
  if (!code.changes_everything.empty()) {
    open_->writes.written().add_everything(code.changes_everything);
  }

  code.bind(request.arguments);
  sqlite3* native = open_->native->native();
  const auto changes_before = sqlite3_total_changes64(native);
  clock_was_read = false;
  more = code.read_rows(code.program.step(), result.rows, may_stream ? request.stream_after : 0);
  result.heading_size = code.heading_size();

  if (clock_was_read) result.unstable = "it reads the clock";
  result.wrote = !code.read_only || code.column_count == 0;
  const bool counts_rows = request.sql.action == verb::query || request.sql.action == verb::change;
  if (counts_rows && sqlite3_total_changes64(native) != changes_before) {
    result.changed = sqlite3_changes64(native);
  }
  return more;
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

std::vector<listed_table> connection::tables() {
  const catalog::snapshot held{open_->schema};
  std::vector<listed_table> all;
  for (const std::string& name : open_->schema.table_names()) all.push_back({name, name});
  return all;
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

bool connection::is_streaming() const {
  if (!open_) return false;
  if (!open_->streams.empty()) return true;
  return was_lent_ && !in_transaction() &&
         sqlite3_txn_state(open_->native->native(), nullptr) != SQLITE_TXN_NONE;
}

soci::session& connection::native() {
  was_lent_ = true;
  digest_.reset();
  open_->writes.written().add_everything(natively);
  return open_->native->session();
}

void connection::swap_last_insert_id(std::int64_t& id) {
  if (!open_) return;
  sqlite3* native = open_->native->native();
  sqlite3_set_last_insert_rowid(native, std::exchange(id, sqlite3_last_insert_rowid(native)));
}

connection_state connection::state() {
  // A database in memory has no lock to watch: its commits are reported when a statement ends.
  if (was_lent_) open_->writes.end_statement();
  if (!digest_) digest_ = state_digest(*open_->native);
  const bool traceable = open_->writes.sees_commits() && !engine_.shares_page_cache();
  return {*digest_, traceable ? "" : "the URL's shared cache or VFS hides commits"};
}

}  // namespace larder::sql::sqlite
