#pragma once

#include "sql/connection.hpp"
#include "sql/sqlite/catalog.hpp"
#include "sql/sqlite/handle.hpp"

#include <map>
#include <string>

namespace larder::sql::sqlite {

/// Finds what a statement reads and writes in the program that SQLite compiles for it, as EXPLAIN
/// lists it. Views, CTEs, triggers and cascades are all expanded there. The authorizer would miss
/// tables that are joined by USING. Whatever is not recognised means a bypass.
class analyser {
 public:
  analyser(handle& connection, catalog& schema) : connection_{connection}, catalog_{schema} {}

  plan analyse(const statement& sql);

 private:
  void note_table(plan& found, bool written, std::int64_t database, std::int64_t root_page);
  void note_function(plan& found, std::string_view signature);
  void note_virtual_table(plan& found, std::string_view address);
  void note_restrictions(plan& found, const statement& sql);

  handle& connection_;
  catalog& catalog_;
  std::map<std::string, bool, std::less<>> deterministic_;
};

}  // namespace larder::sql::sqlite
