#pragma once

#include <larder/database.hpp>

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

namespace tool {

/// Gathers lines of SQL, and gives each statement once it is whole.
class statement_buffer {
 public:
  struct statement {
    std::string sql;
    std::size_t line;  ///< Where it starts.
  };

  explicit statement_buffer(larder::database db) : db_{std::move(db)} {}

  /// While `more_is_ready`, statements may be held back, so that a long one is not scanned again
  /// for each line. Throws `larder::usage_error` for text that cannot be SQL, and forgets it.
  void add(std::string_view line, std::size_t number, bool more_is_ready);

  /// The input has ended, so the last statement needs no semicolon.
  void finish();

  std::optional<statement> take();

  /// The line on which unfinished text starts. After `finish`, that is an open quote, comment or
  /// body.
  [[nodiscard]] std::optional<std::size_t> unfinished() const;

  void discard();

 private:
  void cut();

  larder::database db_;
  std::string text_;
  std::size_t first_line_ = 0;
  std::size_t scanned_ = 0;
  bool may_have_end_ = false;
  std::deque<statement> whole_;
};

}  // namespace tool
