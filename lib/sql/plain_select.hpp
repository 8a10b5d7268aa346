#pragma once

#include <larder/value.hpp>

#include "sql/dialect.hpp"
#include "sql/statement.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace larder::sql {

/// `column = operand` holds for every row that the select looks at.
struct restriction {
  struct argument {
    std::size_t number;
  };

  std::string column;  ///< Folded.
  std::variant<argument, std::int64_t, std::string> operand;

  /// The operand, given the statement's arguments.
  [[nodiscard]] value value_in(std::string_view arguments) const;
};

/// `SELECT ... FROM table WHERE a = x AND ...`
struct plain_select {
  std::string table;  ///< Folded, without its schema.
  std::vector<restriction> restrictions;
};

/// Nothing for any statement that might read rows outside its restrictions: one with an OR, a CASE
/// in its WHERE, a subquery, a join or a compound. The caller must check that `table` is no view.
std::optional<plain_select> as_plain_select(const statement& select, const dialect& rules);

}  // namespace larder::sql
