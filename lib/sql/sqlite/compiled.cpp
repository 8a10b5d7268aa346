#include "sql/sqlite/compiled.hpp"

#include <larder/errors.hpp>

#include "base/scope_exit.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <utility>

namespace larder::sql::sqlite {

compiled::compiled(handle& owner, const statement& sql)
    : program{owner, sql.text}, read_only{sqlite3_stmt_readonly(program.native()) != 0} {
  // SQLite takes $2 for a name, and numbers names in order of appearance.
  const int count = sqlite3_bind_parameter_count(program.native());
  const bool by_dollar = count > 0 && sql.text.find('$') != std::string::npos;
  for (int position = 1; position <= count; ++position) {
    const char* name =
        by_dollar ? sqlite3_bind_parameter_name(program.native(), position) : nullptr;
    const auto number =
        name != nullptr && *name == '$' ? base::parse<std::size_t>(name + 1) : std::nullopt;
    bindings_.emplace_back(number.value_or(position) - 1, position);
  }
  std::ranges::sort(bindings_);
  if (count > 0 && bindings_.back().first + 1 != sql.argument_count) {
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

void compiled::refresh_heading() {
  if (std::exchange(heading_version_, program.recompilations()) == heading_version_) return;
  heading_.clear();
  column_count = sqlite3_column_count(program.native());
  for (int column = 0; column < column_count; ++column) {
    const char* type = sqlite3_column_decltype(program.native(), column);
    heading_.put_text(sqlite3_column_name(program.native(), column));
    heading_.put_text(type != nullptr ? type : "");
  }
}

void compiled::bind(std::string_view arguments) {
  detail::reader in{arguments};
  value argument;
  std::size_t taken = 0;
  for (const auto& [number, position] : bindings_) {
    for (; taken <= number; ++taken) argument = in.next();
    program.bind(position, argument);
  }
}

bool compiled::read_rows(bool at_row, detail::row_set& rows, std::size_t bytes) {
  refresh_heading();
  rows.column_count = static_cast<std::size_t>(column_count);
  rows.bytes.reserve(std::min(last_size_, most_reserved));
  rows.bytes.append(heading_.view());
  // Each call for a cell takes this lock again, which costs less when it is held already.
  sqlite3_mutex* const lock = sqlite3_db_mutex(sqlite3_db_handle(program.native()));
  sqlite3_mutex_enter(lock);
  const base::scope_exit unlock{[&] { sqlite3_mutex_leave(lock); }};
  while (at_row) {
    if (column_count > 0) ++rows.row_count;
    for (int column = 0; column < column_count; ++column) rows.bytes.put(program.column(column));
    at_row = program.step();
    if (bytes != 0 && rows.bytes.size() > bytes) break;
  }
  last_size_ = rows.bytes.size() + rows.bytes.size() / 8;
  return at_row;
}

}  // namespace larder::sql::sqlite
