#pragma once

#include "sql/statement.hpp"

#include <set>
#include <string>
#include <string_view>

namespace larder::sql::postgresql {

/// What SQL or PL/pgSQL may do to its connection, going by its text alone. Each errs towards yes.
struct code_facts {
  static code_facts of_routine(std::string_view body);

  /// It covers the body of a DO, but not a `set_config` whose name is an argument.
  static code_facts of_statement(const statement& sql);

  std::set<std::string> settings;  ///< Those that it seems to set or read.

  bool leaves_state = false;  ///< A setting, a temporary table, a lock or the like.
  bool hides_state = false;   ///< Something that it does not name, as by running computed SQL.
  bool commits = false;
};

}  // namespace larder::sql::postgresql
