#pragma once

#include <larder/value.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace larder::sql {

/// How `column = value` is decided, as far as naming a counter after the value goes.
enum class matching : std::uint8_t {
  inexact,   ///< Different values can be equal, as under NOCASE. No counter can stand for them.
  bytewise,  ///< Text is compared as it is.
  numeric,   ///< Text that looks like a number is made one first.
  integer,   ///< Text is made an integer first, in whatever notation.
  uuid,      ///< Text is made a UUID first, in whatever notation.
};

struct table_column {
  std::string name;  ///< Folded.
  std::string declared_type;
  matching compared = matching::inexact;
  bool is_scope = false;   ///< Named in `options.scopes`.
  bool is_unique = false;  ///< By an index of its own, other than the primary key.

  /// Whether each of its values has a counter, which a single-row write bumps.
  [[nodiscard]] bool is_watched() const {
    return compared != matching::inexact && (is_scope || is_unique);
  }
};

struct table_info {
  std::string name;  ///< As counters are labelled: one spelling, whatever the statement used.
  bool is_view = false;
  std::vector<table_column> columns;
  std::vector<std::size_t> primary_key;
  std::vector<std::vector<std::size_t>> unique_keys;  ///< The primary key among them.

  std::uint32_t id = 0;           ///< The engine's own number for it, if it has one.
  std::size_t schema_length = 0;  ///< Of the part of `name` that names its schema.

  [[nodiscard]] std::string_view bare_name() const {
    return std::string_view{name}.substr(schema_length);
  }

  [[nodiscard]] std::optional<std::size_t> find_column(std::string_view folded_name) const;

  /// Whether each row has a counter, named after its primary key.
  [[nodiscard]] bool has_row_counters() const;
};

/// Names a counter after a stored value. Values that a column can hold equal get one hash: 7, 7.0
/// and '7' do. The parts of a composite key are chained through `seed`, from zero.
std::uint64_t hash_stored(const value& stored, std::uint64_t seed = 0);

/// The hash of every stored value that `column = operand` can match, if they surely have just one.
std::optional<std::uint64_t> hash_operand(const table_column& column, const value& operand,
                                          std::uint64_t seed = 0);

}  // namespace larder::sql
