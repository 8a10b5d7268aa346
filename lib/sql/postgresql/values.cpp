#include "sql/postgresql/values.hpp"

#include <larder/convert.hpp>
#include <larder/errors.hpp>

#include "sql/postgresql/types.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

namespace larder::sql::postgresql {
namespace {

std::string real_as_text(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "Infinity" : "-Infinity";
  return fmt::format("{}", number);
}

void put_bytea(std::string_view printed, detail::buffer& out) {
  std::size_t size = 0;
  const std::unique_ptr<unsigned char, decltype(&PQfreemem)> bytes{
      PQunescapeBytea(reinterpret_cast<const unsigned char*>(printed.data()), &size), PQfreemem};
  if (!bytes) throw std::bad_alloc{};
  out.put(value::of_blob({reinterpret_cast<const char*>(bytes.get()), size}));
}

void put_cell(std::string_view printed, Oid type, detail::buffer& out) {
  if (types::is_integer(type) || type == types::oid) {
    return out.put_integer(base::parse<std::int64_t>(printed).value());
  }
  if (type == types::float4 || type == types::float8) {
    if (const auto number = base::parse<double>(printed)) return out.put(value::of_real(*number));
  }
  if (type == types::boolean) return out.put(value::of_boolean(printed == "t"));
  if (type == types::bytea) return put_bytea(printed, out);
  out.put_text(printed);
}

}  // namespace

std::vector<value> values_of(std::string_view arguments) {
  std::vector<value> all;
  for (detail::reader in{arguments}; !in.done();) all.push_back(in.next());
  return all;
}

parameter as_parameter(const value& argument, Oid type) {
  switch (argument.type()) {
    case kind::null:
      return {};
    case kind::boolean:
    case kind::integer:
      return {std::to_string(argument.integer())};
    case kind::real:
      return {real_as_text(argument.real())};
    case kind::time:
      // Or the session's time zone would be assumed. A type with no zone ignores it.
      return {fmt::format("{}{}", argument.bytes(), types::is_text(type) ? "" : "+00")};
    default:
      break;
  }
  if (type == types::bytea) return {std::string{argument.bytes()}, true};
  if (const std::size_t at = argument.bytes().find('\0'); at != std::string_view::npos) {
    throw conversion_error{fmt::format(
        "a text parameter has a NUL byte at offset {}, which PostgreSQL cannot hold; use a bytea",
        at)};
  }
  return {std::string{argument.bytes()}};
}

Oid natural_type(const value& argument) {
  switch (argument.type()) {
    case kind::boolean:
      return types::boolean;
    case kind::integer:
      return std::in_range<std::int32_t>(argument.integer()) ? types::int4 : types::int8;
    case kind::real:
      return types::float8;
    case kind::blob:
      return types::bytea;
    case kind::time:
      return types::timestamptz;
    default:
      return types::inferred;
  }
}

bool needs_own_type(const value& argument, Oid type) {
  switch (argument.type()) {
    case kind::blob:
      return type != types::bytea;
    case kind::integer:
      return (type == types::int2 && !std::in_range<std::int16_t>(argument.integer())) ||
             (type == types::int4 && !std::in_range<std::int32_t>(argument.integer()));
    case kind::real:
      return types::is_integer(type);
    default:
      return false;
  }
}

void read_rows(const result& answer, const catalog& names, detail::row_set& rows) {
  const int width = answer.columns();
  const int height = width > 0 ? answer.rows() : 0;
  rows.column_count = static_cast<std::size_t>(width);
  rows.row_count = static_cast<std::size_t>(height);
  for (int column = 0; column < width; ++column) {
    rows.bytes.put_text(PQfname(answer.native(), column));
    rows.bytes.put_text(names.type_name(PQftype(answer.native(), column)));
  }
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      if (PQgetisnull(answer.native(), row, column) != 0) {
        rows.bytes.put({});
      } else {
        put_cell(answer.text(row, column), PQftype(answer.native(), column), rows.bytes);
      }
    }
  }
}

std::vector<std::optional<std::string>> fields_of_record(std::string_view record) {
  std::vector<std::optional<std::string>> fields(1);
  bool quoted = false;
  for (std::size_t at = 1; at + 1 < record.size(); ++at) {
    if (record[at] == ',' && !quoted) {
      fields.emplace_back();
      continue;
    }
    std::string& field = fields.back() ? *fields.back() : fields.back().emplace();
    if (quoted && (record[at] == '\\' || (record[at] == '"' && record[at + 1] == '"'))) {
      field += record[++at];
    } else if (record[at] == '"') {
      quoted = !quoted;
    } else {
      field += record[at];
    }
  }
  return fields;
}

}  // namespace larder::sql::postgresql
