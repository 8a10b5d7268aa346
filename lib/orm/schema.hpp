#pragma once

#include <larder/mapping.hpp>

#include "sql/dialect.hpp"
#include "sql/table_info.hpp"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace larder::orm {

/// A mapping's names, quoted for SQL.
struct schema {
  /// Throws `mapping_error` if two fields have one name.
  schema(std::string_view schema_name, std::string_view table_name,
         std::span<const detail::field_info> mapped, const sql::dialect& dialect);

  /// Throws `mapping_error`, naming the first difference. `actual` is null if there is no table.
  void check_against(const sql::table_info* actual) const;

  /// `"table"."column"`. Alone in quotes, SQLite would take a missing column for a string.
  [[nodiscard]] std::string qualified(std::size_t field) const {
    return table + '.' + columns[field];
  }

  /// The fields, qualified.
  [[nodiscard]] std::string select_list(std::span<const std::size_t> chosen) const;

  /// `key = ? AND ...`
  [[nodiscard]] std::string key_test() const;

  const sql::dialect& rules;
  std::string name;  ///< With its schema, if the mapping gives one.
  std::string bare_name;
  std::span<const detail::field_info> fields;
  std::string table;
  std::vector<std::string> columns;
  std::vector<std::size_t> all;
  std::vector<std::size_t> keys;
};

/// `part(field)` for each field, with `separator` between them.
template <class Part>
std::string join(std::span<const std::size_t> fields, std::string_view separator, Part part) {
  std::string joined;
  for (const std::size_t field : fields) {
    if (!joined.empty()) joined += separator;
    joined += part(field);
  }
  return joined;
}

}  // namespace larder::orm
