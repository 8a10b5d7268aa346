#include "sql/table_info.hpp"

#include <larder/convert.hpp>

#include "base/hash.hpp"
#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace larder::sql {
namespace {

bool is_plain_integer(std::string_view text) {
  const auto number = detail::exact_integer(value::of_text(text));
  return number && fmt::format_int{*number}.c_str() == text;
}

/// Errs towards yes. SQLite stops reading a number at a NUL.
bool may_be_number(std::string_view text) {
  return text.substr(0, text.find('\0')).find_first_not_of("0123456789+-.eE \t\n\v\f\r") ==
         std::string_view::npos;
}

/// As the database prints it.
bool is_plain_uuid(std::string_view text) {
  constexpr std::string_view form = "00000000-0000-0000-0000-000000000000";
  return std::ranges::equal(text, form, [](char letter, char wanted) {
    return wanted == '-' ? letter == '-'
                         : base::is_digit(letter) || (letter >= 'a' && letter <= 'f');
  });
}

/// Whether every stored value that is equal to `text` is spelt as it is.
bool has_one_spelling(std::string_view text, matching compared) {
  if (compared == matching::integer) return is_plain_integer(text);
  if (compared == matching::uuid) return is_plain_uuid(text);
  return compared == matching::bytewise || !may_be_number(text) || is_plain_integer(text);
}

}  // namespace

std::optional<std::size_t> table_info::find_column(std::string_view folded_name) const {
  const auto found = std::ranges::find(columns, folded_name, &table_column::name);
  if (found == columns.end()) return {};
  return found - columns.begin();
}

bool table_info::has_row_counters() const {
  return !primary_key.empty() && std::ranges::all_of(primary_key, [this](std::size_t column) {
    return columns[column].compared != matching::inexact;
  });
}

std::uint64_t hash_stored(const value& stored, std::uint64_t seed) {
  const auto whole = stored.type() < kind::text ? detail::exact_integer(stored) : std::nullopt;
  if (!whole) return base::hash(stored.bytes(), seed);
  const fmt::format_int digits{*whole};
  return base::hash({digits.data(), digits.size()}, seed);
}

std::optional<std::uint64_t> hash_operand(const table_column& column, const value& operand,
                                          std::uint64_t seed) {
  if (column.compared == matching::inexact) return {};
  const bool is_text = operand.type() == kind::text || operand.type() == kind::time;
  const bool sure = operand.type() == kind::integer || operand.type() == kind::boolean ||
                    operand.type() == kind::blob ||
                    (is_text && has_one_spelling(operand.bytes(), column.compared));
  return sure ? hash_stored(operand, seed) : std::optional<std::uint64_t>{};
}

}  // namespace larder::sql
