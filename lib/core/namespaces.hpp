#pragma once

// The rules: which counters a read depends on, and which a write bumps. They must mirror each
// other.
//
//   a select by primary key or unique value   lives in Object, and depends on that key's counter
//   a select restricted to one scope          lives in the scope's Objects, and depends on Object
//   any other select                          lives in, and depends on, each table's Objects
//   a single-row write                        bumps Objects, and its old and new keys and scopes
//   a mass write                              bumps Objects and Object

#include "cache/counter.hpp"
#include "sql/changes.hpp"
#include "sql/connection.hpp"

#include <optional>
#include <string_view>
#include <vector>

namespace larder::core {

/// Where the results of one plan live, worked out once for all its arguments.
class placement {
 public:
  explicit placement(const sql::plan& analysed);

  /// Appends the counters that the result depends on, the one that it lives in first. Returns true
  /// for a look-up by key, which is too quick to be worth a lease.
  bool dependencies(std::string_view arguments, std::vector<cache::dependency>& out) const;

  /// The same for arguments that are all exact, by label alone.
  [[nodiscard]] std::vector<cache::counter> best_case() const;

 private:
  struct part {
    const sql::table_column* column;
    const sql::restriction* equal_to;
  };

  /// Restrictions that together name one member of a family of counters.
  struct narrowing {
    cache::counter family;
    std::vector<part> parts;
    bool is_scope;
  };

  std::vector<cache::counter> objects_;
  std::optional<cache::counter> object_;
  std::vector<narrowing> narrowings_;  // the narrowest first
};

/// Appends the counters that `written` bumps.
void bumps_of(const sql::table_changes& written, std::vector<cache::counter>& out);

/// The families and namespaces that a write to one row of `table` bumps.
std::vector<cache::counter> single_row_bumps(const sql::table_info& table);

}  // namespace larder::core
