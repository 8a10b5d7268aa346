#pragma once

#include <larder/value.hpp>

#include "soci_backend/soci_version.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace larder::soci_backend {

/// The habits of one of SOCI's own backends, which programs written on it rely on.
struct flavour {
  /// Values are typed one by one, whatever their column says. A number that is read as an integer
  /// loses its fraction, and a 64-bit unsigned one is stored as the signed one with its bits.
  bool loosely_typed = false;

  /// Each occurrence of `:name` is a parameter of its own, and a `use` whose name is not in the
  /// statement is ignored.
  bool binds_by_occurrence = false;

  /// A blob is the id of a large object, not the bytes of a cell.
  bool has_large_objects = false;

  /// A string that is bound as bytes is in one of the server's forms for them, such as `\x00ff`.
  bool spells_out_bytes = false;

  /// The server reports on each statement: a select affects the rows that it returns, a statement
  /// with no count affects -1, and an empty one is no error.
  bool has_server = false;

  /// What a procedure's call is put after.
  std::string_view call_prefix{};

  /// Empty if the engine has no such thing.
  std::string_view last_insert_id_query{};
  std::string_view next_sequence_value_query{};

  /// Empty or null where SOCI's default, which is PostgreSQL's, holds.
  std::string_view table_names_query{};
  std::string_view empty_blob{};
  std::string_view (*name_of_type)(column_type type) = nullptr;

  /// What `soci::row` makes of a declared type. Nothing if the first value decides.
  std::optional<column_type> (*type_of)(std::string_view declared) = nullptr;

  /// A cell that is not text, as text. `in_vector` says where it is going.
  std::string (*text_of)(const value& cell, std::string_view declared, bool in_vector) = nullptr;
};

extern const flavour sqlite_flavour;
extern const flavour postgresql_flavour;

}  // namespace larder::soci_backend
