#pragma once

#include "sql/postgresql/line.hpp"

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace larder::sql::postgresql {

/// What a database's functions, procedures, views and policies may do to the connection that runs
/// them. The server does not say which of them ran, so this goes by their code.
class routines {
 public:
  routines() = default;
  explicit routines(line& from);

  /// Whether `sql` may leave something on its connection that no code names.
  [[nodiscard]] bool may_hide_state(std::string_view sql) const;

  /// Whether `sql` names a procedure that may commit.
  [[nodiscard]] bool may_commit(std::string_view sql) const;

  /// Some of them may leave a setting, a temporary table or a lock.
  bool leave_state = false;
  bool take_session_locks = false;

  /// The settings that they name.
  std::set<std::string> settings;

 private:
  bool hide_state_unnamed_ = false;  // by way of a trigger, a view, a default or the like
  std::vector<std::string> hiding_;
  std::vector<std::string> committing_;
};

}  // namespace larder::sql::postgresql
