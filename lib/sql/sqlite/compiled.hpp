#pragma once

#include "sql/sqlite/handle.hpp"
#include "sql/statement.hpp"

#include <string_view>
#include <utility>
#include <vector>

namespace larder::sql::sqlite {

/// A user's statement, ready to run again.
struct compiled {
  compiled(handle& owner, const statement& sql);

  /// The bytes must last until the program is reset.
  void bind(std::string_view arguments);

  /// Adds the heading to `rows`, and the rows from the one that the last step reached, if it
  /// reached one. Stops past `bytes` unless that is zero. True if it is left on another row.
  bool read_rows(bool at_row, detail::row_set& rows, std::size_t bytes);

  [[nodiscard]] std::size_t heading_size() const { return heading_.size(); }

  prepared program;
  bool read_only;
  std::string_view changes_everything;
  int column_count = 0;

 private:
  static constexpr std::size_t most_reserved = std::size_t{64} << 10U;

  void refresh_heading();

  std::vector<std::pair<std::size_t, int>> bindings_;  // argument and position, by argument
  detail::buffer heading_;
  int heading_version_ = -1;
  std::size_t last_size_ = 0;  // of a result, with some to spare
};

}  // namespace larder::sql::sqlite
