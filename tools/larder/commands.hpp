#pragma once

// The tool's commands. Each prints its result, and throws what stops it.

#include "output.hpp"
#include "target.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace tool {

struct sql_arguments {
  bool json_lines = false;
  bool keep_going = false;
};
exit_code run_sql(const target& chosen, const sql_arguments& given);

struct explain_arguments {
  std::string sql;
  std::string parameters = "[]";
};
exit_code run_explain(const target& chosen, const explain_arguments& given);

exit_code run_status(const target& chosen);

/// A line for each table whose reads all go to the database.
void print_uncached(const larder::cache_status& now);

struct invalidate_arguments {
  std::vector<std::string> tables;
  std::vector<std::string> namespaces;
  bool all = false;
};
exit_code run_invalidate(const target& chosen, const invalidate_arguments& given);

struct replay_arguments {
  std::string log;
  std::size_t top = 20;
  bool quiet = false;
};
exit_code run_replay(const target& chosen, const replay_arguments& given);

enum class installation { install, uninstall };
exit_code run_installation(const target& chosen, installation step, bool only_print);

}  // namespace tool
