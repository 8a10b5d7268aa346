#pragma once

// What the text of a statement says about how to run it. What it reads and writes is the server's
// to say.

#include "sql/dialect.hpp"
#include "sql/statement.hpp"

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace larder::sql::postgresql {

inline constexpr dialect postgresql_rules{
    .postgresql_tokens = true, .quotes_keep_case = true, .overriding = " OVERRIDING SYSTEM VALUE"};

/// Text that the server reads as a time relative to now.
inline constexpr std::array<std::string_view, 4> moving_times{"now", "today", "tomorrow",
                                                              "yesterday"};

enum class handling : std::uint8_t {
  may_write,  ///< Runs in a signed transaction.
  as_typed,   ///< Writes no row, and may mean something else inside a transaction: SET, VACUUM.
  commit,
  control,  ///< The rest of BEGIN, ROLLBACK and savepoints.
};

struct routines;

struct wording {
  struct slot {
    std::size_t argument;

    /// In `:a IS NULL`, which gives the server no type to infer. It is a parameter of its own.
    bool is_null_test;
  };

  /// Throws `usage_error` for COPY from or to the client, and past 65,535 parameters.
  wording(const statement& sql, const routines& code);

  [[nodiscard]] bool runs_code() const {
    return run_as == handling::may_write || run_as == handling::commit;
  }

  std::string text;         ///< With `$1`, `$2`...
  std::vector<slot> slots;  ///< One for each of those.
  handling run_as = handling::may_write;

  bool may_define = false;        ///< It may change the schema.
  bool may_leave_state = false;   ///< It may leave something on the connection.
  bool hides_state = false;       ///< That may be something which it does not name.
  bool may_lock = false;          ///< That may be an advisory lock.
  bool may_commit = false;        ///< It runs a procedure or a block that does.
  bool changes_names = false;     ///< It may change what the names in other statements mean.
  bool drops_statements = false;  ///< DEALLOCATE ALL, DISCARD ALL
  bool resets_all = false;        ///< RESET ALL, DISCARD ALL

  /// A constant has one of `moving_times` in it, which preparing would fix for good.
  bool names_moving_time = false;

  std::set<std::string> settings;              ///< The custom ones that it sets.
  std::vector<std::size_t> setting_arguments;  ///< Those that name one, in `set_config(?, ...)`.
};

}  // namespace larder::sql::postgresql
