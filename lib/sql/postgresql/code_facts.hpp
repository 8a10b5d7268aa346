#pragma once

#include "sql/statement.hpp"

#include <set>
#include <string>
#include <string_view>

namespace larder::sql::postgresql {

/// What SQL or PL/pgSQL may do to its connection, going by its text alone. Each errs towards yes.
struct code_facts {
  static code_facts of_routine(std::string_view body);

  /// It covers the body of a DO, but not a name that `set_config` takes as an argument.
  static code_facts of_statement(const statement& sql);

  /// The custom settings that it sets in any way. The server cannot list those.
  std::set<std::string> settings;

  bool leaves_state = false;  ///< A setting, a temporary table, a lock or the like.
  bool hides_state = false;   ///< Something that it does not name, as by running computed SQL.
  bool commits = false;
};

/// Whether it is a plain name with a dot, such as `app.tenant`.
bool is_custom_setting(std::string_view name);

}  // namespace larder::sql::postgresql
