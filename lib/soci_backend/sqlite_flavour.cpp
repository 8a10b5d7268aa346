#include "base/text.hpp"
#include "soci_backend/flavour.hpp"

#include <fmt/core.h>

#include <cmath>

namespace larder::soci_backend {
namespace {

std::string_view sqlite_name_of_type(column_type type) {
  if (type == column::text || type == column::xml) return "text";
  if (type == column::real) return "real";
  return type == column::blob ? "blob" : "integer";
}

std::optional<column_type> sqlite_type_of(std::string_view declared) {
  if (declared.empty()) return column::text;  // Also any expression, even count(*).
  std::string name;
  for (const char letter : base::lower(declared)) {
    if (letter == ' ' || (letter >= '\t' && letter <= '\r')) continue;
    if (!base::is_digit(letter) && (letter < 'a' || letter > 'z')) break;
    name += letter;
  }
  const auto is = [&](std::initializer_list<std::string_view> names) {
    return base::is_one_of(name, names);
  };
  if (is({"integer", "int", "int2", "tinyint", "smallint", "mediumint", "boolean"})) {
    return column::int32;
  }
  if (is({"text", "varchar", "char", "character", "clob", "nchar", "nvarchar", "nativecharacter",
          "varyingcharacter"})) {
    return column::text;
  }
  if (is({"real", "float", "double", "doubleprecision", "numeric", "decimal", "number"})) {
    return column::real;
  }
  if (is({"bigint", "int8"})) return column::int64;
  if (is({"unsignedbigint"})) return column::uint64;
  if (is({"datetime", "date", "time"})) return column::date;
  if (is({"blob"})) return column::blob;
  return {};
}

/// As SQLite prints it, but with more than its 15 digits where those would be another number.
std::string sqlite_real_text(double number) {
  if (std::isinf(number)) return number < 0 ? "-Inf" : "Inf";
  std::string text = fmt::format("{:.15g}", number == 0 ? 0.0 : number);
  if (base::parse<double>(text) != number) text = fmt::format("{}", number);
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

std::string sqlite_text_of(const value& cell, std::string_view declared, bool in_vector) {
  if (cell.type() == kind::blob) return std::string{cell.bytes()};
  if (cell.type() != kind::real) return std::to_string(cell.integer());
  const bool soci_prints_it =
      in_vector && sqlite_type_of(declared).value_or(column::real) == column::real;
  return soci_prints_it ? fmt::format("{:.20g}", cell.real()) : sqlite_real_text(cell.real());
}

}  // namespace

constinit const flavour sqlite_flavour{
    .loosely_typed = true,
    .last_insert_id_query = "SELECT last_insert_rowid()",
    .table_names_query = R"(SELECT name AS "TABLE_NAME" FROM sqlite_master WHERE type = 'table')",
    .empty_blob = "x''",
    .name_of_type = sqlite_name_of_type,
    .type_of = sqlite_type_of,
    .text_of = sqlite_text_of,
};

}  // namespace larder::soci_backend
