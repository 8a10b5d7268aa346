#pragma once

#include "sql/postgresql/line.hpp"

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace larder::sql::postgresql {

/// The routines that may have some effect, directly or through others.
struct reach {
  /// Whether `sql` may run one of them.
  [[nodiscard]] bool covers(std::string_view sql) const;

  std::vector<std::string> words;  ///< In lower case.
  bool needs_no_word = false;      ///< One runs by way of a trigger, a view, a default or the like.
};

/// What a database's functions and procedures may do to the connection that runs them. The server
/// does not say which of them ran, so this goes by their code and their names.
struct routines {
  routines() = default;
  explicit routines(line& from);

  // As in `code_facts`.
  reach leave_state;
  reach hide_state;
  reach commit;
  std::set<std::string> settings;

  bool take_session_locks = false;

  /// Changes with any of the above that concerns state.
  std::uint64_t digest = 0;
};

}  // namespace larder::sql::postgresql
