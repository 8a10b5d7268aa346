#include "orm/schema.hpp"

#include <larder/errors.hpp>

#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace larder::orm {
namespace {

/// Whether no two rows can agree on all of `columns`.
bool is_unique(const sql::table_info& table, const std::vector<std::size_t>& columns) {
  return std::ranges::any_of(table.unique_keys, [&](const auto& key) {
    return std::ranges::all_of(key, [&](std::size_t column) {
      return std::ranges::find(columns, column) != columns.end();
    });
  });
}

std::string column_names(const sql::table_info& table) {
  std::vector<std::string_view> names;
  for (const sql::table_column& column : table.columns) names.emplace_back(column.name);
  return base::excerpt(fmt::format("{}", fmt::join(names, ", ")), 300);
}

}  // namespace

schema::schema(std::string_view schema_name, std::string_view table_name,
               std::span<const detail::field_info> mapped, const sql::dialect& dialect)
    : rules{dialect},
      name{table_name},
      bare_name{table_name},
      fields{mapped},
      table{sql::quote(table_name)} {
  if (!schema_name.empty()) {
    name = fmt::format("{}.{}", schema_name, name);
    table = fmt::format("{}.{}", sql::quote(schema_name), table);
  }
  for (const detail::field_info& field : fields) {
    for (const std::size_t earlier : all) {
      if (rules.fold(fields[earlier].name) == rules.fold(field.name)) {
        throw mapping_error{fmt::format("the mapping of {} names {} twice", name, field.name)};
      }
    }
    if (field.part == detail::role::key) keys.push_back(all.size());
    all.push_back(all.size());
    columns.push_back(sql::quote(field.name));
  }
}

void schema::check_against(const sql::table_info* actual) const {
  if (actual == nullptr) {
    throw mapping_error{fmt::format("the mapping names a table {}, which does not exist", name)};
  }
  if (bare_name.ends_with('.' + std::string{actual->bare_name()})) {
    throw mapping_error{fmt::format(
        R"(the mapping names a table {}; write larder::table("{}", ...).in_schema("{}"))", name,
        actual->bare_name(), name.substr(0, name.size() - actual->bare_name().size() - 1))};
  }
  std::vector<std::size_t> key_columns;
  for (const detail::field_info& field : fields) {
    const auto column = actual->find_column(rules.fold(field.name));
    if (!column) {
      throw mapping_error{fmt::format("the mapping names a column {}.{}, but the table has: {}",
                                      name, field.name, column_names(*actual))};
    }
    const std::string& type = actual->columns[*column].declared_type;
    if (field.holds_time && base::mentions(type, "int")) {
      throw mapping_error{fmt::format(
          "{}.{} is {}, but time points are stored as text; map an integer, or a type with a "
          "larder::converter",
          name, field.name, type)};
    }
    if (field.part == detail::role::key) key_columns.push_back(*column);
    if (field.part == detail::role::unique && !actual->is_view && !is_unique(*actual, {*column})) {
      throw mapping_error{fmt::format(
          "the mapping calls {}.{} unique, but it has no unique index; add one, or map it with "
          "larder::column",
          name, field.name)};
    }
  }
  if (!actual->is_view && !is_unique(*actual, key_columns)) {
    throw mapping_error{fmt::format(
        "the mapping's key ({}) is neither the primary key of {} nor a unique index of it",
        join(keys, ", ", [&](std::size_t field) { return fields[field].name; }), name)};
  }
}

std::string schema::select_list(std::span<const std::size_t> chosen) const {
  return join(chosen, ", ", [&](std::size_t field) { return qualified(field); });
}

std::string schema::key_test() const {
  return join(keys, " AND ", [&](std::size_t field) { return qualified(field) + " = ?"; });
}

}  // namespace larder::orm
