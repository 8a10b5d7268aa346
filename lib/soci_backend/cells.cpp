#include "soci_backend/cells.hpp"

#include <larder/convert.hpp>

#include "base/text.hpp"

#include <fmt/core.h>

#include <cmath>

namespace larder::soci_backend {
namespace {

/// Both engines allow space around a number, and a plus sign.
template <class Number>
std::optional<Number> number_in(std::string_view text) {
  constexpr std::string_view space = " \t\n\r";
  text = text.substr(0, text.find_last_not_of(space) + 1);
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  if (text.starts_with('+')) text.remove_prefix(1);
  return base::parse<Number>(text);
}

}  // namespace

std::string cell_reader::text(const value& cell) const {
  if (cell.type() == kind::text) return std::string{cell.bytes()};
  const auto declared = cell.type() == kind::real ? rows_.column(column_).declared : "";
  return habits_.text_of(cell, declared, in_vector_);
}

std::int64_t cell_reader::integer(const value& cell) const {
  if (cell.type() == kind::integer || cell.type() == kind::boolean) return cell.integer();
  const std::string written = text(cell);
  if (const auto whole = number_in<std::int64_t>(written)) return *whole;
  if (habits_.loosely_typed) {
    const auto real = cell.type() == kind::real ? cell.real() : number_in<double>(written);
    const auto whole = real ? detail::exact_integer(value::of_real(std::trunc(*real)))
                            : std::optional<std::int64_t>{};
    if (whole) return *whole;
  } else if (written == "t" || written == "f") {
    return written == "t" ? 1 : 0;
  }
  refuse(cell, "an integer");
}

void cell_reader::read(const value& cell, unsigned long long& into) const {
  const auto large = number_in<unsigned long long>(cell.type() == kind::text ? cell.bytes() : "");
  into = large ? *large : static_cast<unsigned long long>(integer(cell));
}

void cell_reader::read(const value& cell, double& into) const {
  if (cell.type() == kind::real) {
    into = cell.real();
  } else if (cell.type() == kind::integer) {
    into = static_cast<double>(cell.integer());
  } else if (const auto number = number_in<double>(text(cell))) {
    into = *number;
  } else {
    refuse(cell, "a double");
  }
}

void cell_reader::read(const value& cell, char& into) const {
  into = text(cell)[0];
}

void cell_reader::read(const value& cell, std::string& into) const {
  if (cell.type() == kind::text) {
    into.assign(cell.bytes());
  } else {
    into = text(cell);
  }
}

void cell_reader::read(const value& cell, std::tm& into) const {
  const std::optional<std::tm> time = parse_calendar(cell.bytes());
  if (!time) refuse(cell, "a std::tm");
  into = *time;
}

// It opens with SOCI's words, which programs look for.
void cell_reader::refuse(const value& cell, std::string_view type) const {
  throw conversion_error{fmt::format("Cannot convert data: {} holds '{}', which does not fit {}.",
                                     rows_.column(column_).name, base::excerpt(text(cell), 40),
                                     type)};
}

}  // namespace larder::soci_backend
