#include <larder/convert.hpp>
#include <larder/errors.hpp>

#include "base/text.hpp"

#include <fmt/core.h>

namespace larder::detail {
namespace {

constexpr double two_to_the_63 = 0x1p63;

std::optional<std::int64_t> whole_number(double number) {
  if (!(number >= -two_to_the_63 && number < two_to_the_63)) return {};
  const auto whole = static_cast<std::int64_t>(number);
  if (static_cast<double>(whole) != number) return {};
  return whole;
}

/// "12.00", as a decimal column prints a whole number, is 12.
std::string_view without_zero_fraction(std::string_view text) {
  const std::size_t last = text.find_last_not_of('0');
  return last != std::string_view::npos && text[last] == '.' ? text.substr(0, last) : text;
}

std::string describe(const value& cell) {
  if (cell.is_null()) return "NULL";
  if (cell.type() == kind::blob) return fmt::format("a blob of {} bytes", cell.bytes().size());
  if (cell.type() < kind::text) return number_as_text(cell);
  return fmt::format("'{}'", base::excerpt(cell.bytes(), 40));
}

}  // namespace

std::optional<std::int64_t> exact_integer(const value& cell) {
  switch (cell.type()) {
    case kind::boolean:
    case kind::integer:
      return cell.integer();
    case kind::real:
      return whole_number(cell.real());
    case kind::text:
      return base::parse<std::int64_t>(without_zero_fraction(cell.bytes()));
    default:
      return {};
  }
}

std::optional<double> exact_real(const value& cell) {
  switch (cell.type()) {
    case kind::real:
      return cell.real();
    case kind::integer: {
      const auto number = static_cast<double>(cell.integer());
      return whole_number(number) == cell.integer() ? number : std::optional<double>{};
    }
    case kind::text:
      return base::parse<double>(cell.bytes());
    default:
      return {};
  }
}

std::string number_as_text(const value& cell) {
  return cell.type() == kind::real ? fmt::format("{}", cell.real())
                                   : std::to_string(cell.integer());
}

void refuse_unsigned(std::uint64_t number) {
  throw conversion_error{
      fmt::format("{} does not fit the database's signed 64-bit integers; store it as text with a "
                  "larder::converter",
                  number)};
}

void refuse_cell(const value& cell, std::string_view owner, std::string_view column,
                 std::string_view type, std::string_view advice) {
  if (cell.is_null()) advice = "use std::optional";
  if (type.starts_with("std::") && type.find("basic_string<") < type.find('<'))
    type = "std::string";
  throw conversion_error{fmt::format("{}{}{} holds {}, which does not fit {}{}{}", owner,
                                     owner.empty() ? "" : ".", column, describe(cell), type,
                                     advice.empty() ? "" : "; ", advice)};
}

}  // namespace larder::detail
