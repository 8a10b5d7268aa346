#pragma once

#include <larder/detail/buffer.hpp>
#include <larder/detail/function_ref.hpp>
#include <larder/value.hpp>

#include "sql/sqlite/api.hpp"
#include "sql/sqlite/location.hpp"

#include <soci/session.h>

#include <chrono>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

namespace larder::sql::sqlite {

value value_of(sqlite3_value* cell);

/// An open SQLite connection, as SOCI's session and as the native handle beneath it.
class handle {
 public:
  handle(const location& where, std::chrono::milliseconds busy_timeout);
  handle(const handle&) = delete;
  handle& operator=(const handle&) = delete;
  ~handle() = default;

  soci::session& session() { return session_; }
  [[nodiscard]] sqlite3* native() const { return native_; }

  /// The main database's file. Its method table is null for a database in memory.
  [[nodiscard]] sqlite3_file* file() const;

  /// The file's absolute path; empty for a database in memory.
  [[nodiscard]] std::string path() const;

  /// Runs statements of larder's own that give no rows.
  void execute(const std::string& sql) const;

  /// Makes closing leave the files alone, as a forked child must.
  void disown() const;

  /// Throws SOCI's error for the failure that the connection last had.
  [[noreturn]] void fail(int code) const;

 private:
  static int wait_while_busy(void* self, int attempts);

  soci::session session_;
  sqlite3* native_;
  std::chrono::milliseconds busy_timeout_;
  std::chrono::steady_clock::time_point busy_since_;
};

/// A statement that SOCI prepared. Values go in and out through the native handle, since SOCI cuts
/// integers to 32 bits, binds an empty blob as NULL, and hides the error of a last step.
class prepared {
 public:
  /// Throws `usage_error` if SQLite sees more than one statement in `sql`.
  prepared(handle& owner, const std::string& sql);
  prepared(const prepared&) = delete;
  prepared& operator=(const prepared&) = delete;
  ~prepared();

  [[nodiscard]] sqlite3_stmt* native() const { return native_; }

  /// The bytes must last until `reset`.
  void bind(int position, const value& argument);

  /// False at the end. Throws if the statement fails, or the commit that it ends with.
  bool step();
  void reset() { sqlite3_reset(native_); }

  [[nodiscard]] value column(int index) const {
    return value_of(sqlite3_column_value(native_, index));
  }
  [[nodiscard]] std::int64_t integer(int index) const {
    return sqlite3_column_int64(native_, index);
  }
  [[nodiscard]] std::string_view text(int index) const { return column(index).bytes(); }

  /// How often SQLite has compiled it again, as it does after any change to the schema.
  [[nodiscard]] int recompilations() const {
    return sqlite3_stmt_status(native_, SQLITE_STMTSTATUS_REPREPARE, 0);
  }

  /// Runs it with text arguments, and calls `visit` on each row.
  void for_each_row(std::initializer_list<std::string_view> arguments,
                    detail::function_ref<void(const prepared&)> visit);

  /// Runs it and returns the first cell, as an integer.
  std::int64_t scalar();

 private:
  handle& owner_;
  std::unique_ptr<soci::details::statement_backend> backend_;
  sqlite3_stmt* native_;
};

}  // namespace larder::sql::sqlite
