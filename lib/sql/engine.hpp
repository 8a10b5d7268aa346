#pragma once

#include <larder/options.hpp>

#include "sql/commit_marks.hpp"
#include "sql/connection.hpp"
#include "sql/dialect.hpp"
#include "sql/write_journal.hpp"

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace larder::sql {

struct engine_settings {
  const options& user;

  /// Closes the pool's idle connections, for a statement that needs the database to itself.
  std::function<void()> close_idle;
};

/// One database. It outlives its connections, and is safe from many threads.
class engine {
 public:
  virtual ~engine() = default;

  [[nodiscard]] virtual std::string_view name() const = 0;
  [[nodiscard]] virtual const dialect& rules() const = 0;

  /// Opens a connection and runs `on_connect` on it.
  virtual std::unique_ptr<connection> connect() = 0;

  /// True if a second connection would be another database.
  [[nodiscard]] virtual bool has_one_connection() const { return false; }

  /// True if a server decides what state a new connection has, and may change its mind.
  [[nodiscard]] virtual bool has_changing_defaults() const { return false; }

  /// The same for every process that has this database open, and for no other database. Known once
  /// a connection has been opened.
  [[nodiscard]] virtual std::string identity() const = 0;

  /// Null if the engine cannot see other programs' commits as they happen.
  virtual commit_marks* marks() { return nullptr; }

  /// An engine with no marks has this instead.
  virtual write_journal* journal() { return nullptr; }

  /// In a forked child: lets go of every inherited connection without disturbing the parent. See
  /// `base::fork_watch` for `quiet`.
  virtual void after_fork(bool quiet) noexcept = 0;
};

/// Throws `usage_error` for a URL that names no engine of this build. No message shows the URL
/// past its scheme, since it may hold a password.
std::unique_ptr<engine> open_engine(std::string_view url, const engine_settings& settings);

enum class installation { add, remove };

/// Adds or removes what the URL's engine needs in its database, if anything.
void change_installation(std::string_view url, installation change);

/// What an option or a command means by a table's name: the table that SQL would find, or else each
/// that has the name in some schema.
std::vector<std::shared_ptr<const table_info>> tables_named(connection& on, std::string_view name);

/// Whether `options.scopes` names this column. Both names are folded.
bool is_scope(const options& user, const dialect& rules, std::string_view table,
              std::string_view column);

}  // namespace larder::sql
