#pragma once

#include <larder/inspection.hpp>

#include "sql/dialect.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace larder::sql {

inline constexpr std::size_t longest_sql = std::size_t{64} << 20U;

/// What the first word says. Only the engine knows whether a `query` also writes.
enum class verb : std::uint8_t {
  query,
  change,       ///< INSERT, UPDATE, DELETE, REPLACE, MERGE
  definition,   ///< CREATE, ALTER, DROP and others that can run in a transaction
  transaction,  ///< BEGIN, COMMIT, ROLLBACK, SAVEPOINT, RELEASE
  other,
};

struct placeholder {
  std::size_t offset;  ///< In the statement's text.
  std::size_t size;
  std::size_t argument;  ///< Counted from zero.
};

/// One statement, and what can be told from its text alone.
struct statement {
  /// `source` is one element of `split`. Throws `usage_error` if it mixes styles of placeholder.
  statement(std::string_view source, const dialect& rules);

  std::string text;
  verb action = verb::other;
  std::vector<placeholder> placeholders;
  std::size_t argument_count = 0;

  /// The start of the text with each constant as `?`. Safe to show and to count by.
  std::string outline;
};

/// Semicolons inside triggers, routine bodies and brackets do not end a statement. Throws
/// `usage_error` for text past `longest_sql` or with a NUL byte, where an engine would stop
/// reading.
script split(std::string_view text, const dialect& rules);

}  // namespace larder::sql
