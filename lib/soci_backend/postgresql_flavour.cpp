#include "base/text.hpp"
#include "soci_backend/flavour.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace larder::soci_backend {
namespace {

std::optional<column_type> postgresql_type_of(std::string_view declared) {
  if (base::is_one_of(declared, {"int4", "int2", "bool", "oid"})) return column::int32;
  if (declared == "int8") return column::int64;
  if (base::is_one_of(declared, {"float8", "float4", "numeric"})) return column::real;
  if (base::is_one_of(declared, {"timestamp", "timestamptz", "date", "time", "timetz"})) {
    return column::date;
  }
  return column::text;
}

/// As the server prints it: the fewest digits that read back the same, with an exponent from
/// `exponent_from` up.
std::string postgresql_real_text(double number, double exponent_from) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number < 0 ? "-Infinity" : "Infinity";
  const double size = std::abs(number);
  const bool plain = size == 0 || (size >= 1e-4 && size < exponent_from);
  std::array<char, 32> text{};
  const auto written =
      std::to_chars(text.data(), text.data() + text.size(), number,
                    plain ? std::chars_format::fixed : std::chars_format::scientific);
  return {text.data(), written.ptr};
}

std::string postgresql_text_of(const value& cell, std::string_view declared, bool /*in_vector*/) {
  if (cell.type() == kind::boolean) return cell.integer() != 0 ? "t" : "f";
  if (cell.type() == kind::integer) return std::to_string(cell.integer());
  if (cell.type() == kind::real) {
    return postgresql_real_text(cell.real(), declared == "float4" ? 1e6 : 1e15);
  }
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text = "\\x";
  text.reserve(2 + 2 * cell.bytes().size());
  for (const char byte : cell.bytes()) {
    text += digits[static_cast<unsigned char>(byte) / 16];
    text += digits[static_cast<unsigned char>(byte) % 16];
  }
  return text;
}

}  // namespace

constinit const flavour postgresql_flavour{
    .binds_by_occurrence = true,
    .has_large_objects = true,
    .spells_out_bytes = true,
    .has_server = true,
    .call_prefix = "select ",
    .next_sequence_value_query = "SELECT nextval($1::text::regclass)",
    .type_of = postgresql_type_of,
    .text_of = postgresql_text_of,
};

}  // namespace larder::soci_backend
