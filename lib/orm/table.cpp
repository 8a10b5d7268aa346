#include "orm/table.hpp"

#include <fmt/core.h>

namespace larder::orm {
namespace {

template <class Wanted>
std::vector<std::size_t> fields_where(const schema& names, Wanted wanted) {
  std::vector<std::size_t> chosen;
  for (const std::size_t field : names.all) {
    if (wanted(names.fields[field])) chosen.push_back(field);
  }
  return chosen;
}

/// What an update sets. With nothing else to set it sets the key, so that it still finds the row.
std::vector<std::size_t> assigned_fields(const schema& names) {
  auto chosen = fields_where(names, [](const detail::field_info& field) {
    return field.part != detail::role::key && !field.generated;
  });
  return chosen.empty() ? names.keys : chosen;
}

std::vector<std::size_t> fields_of_update(const schema& names) {
  auto chosen = assigned_fields(names);
  chosen.insert(chosen.end(), names.keys.begin(), names.keys.end());
  return chosen;
}

std::string sql_of_update(const schema& names) {
  const auto set = [&](std::size_t field) { return names.columns[field] + " = ?"; };
  return fmt::format("UPDATE {} SET {} WHERE {}", names.table,
                     join(assigned_fields(names), ", ", set), names.key_test());
}

table::insertion insertion_of(const schema& names, bool with_generated_keys) {
  auto written = fields_where(names, [&](const detail::field_info& field) {
    return !field.generated || (with_generated_keys && field.part == detail::role::key);
  });
  const auto column = [&](std::size_t field) { return names.columns[field]; };
  const std::string start =
      written.empty()
          ? fmt::format("INSERT INTO {} DEFAULT VALUES", names.table)
          : fmt::format("INSERT INTO {} ({}) VALUES ({})", names.table, join(written, ", ", column),
                        join(written, ", ", [](std::size_t) { return "?"; }));
  const std::string conflict = fmt::format(
      " ON CONFLICT ({}) DO UPDATE SET {}", join(names.keys, ", ", column),
      join(assigned_fields(names), ", ",
           [&](std::size_t field) { return fmt::format("{0} = excluded.{0}", column(field)); }));
  const std::string returning =
      " RETURNING " + join(names.all, ", ", [&](std::size_t field) {
        return fmt::format("{} AS {}", names.qualified(field), column(field));
      });
  const bool can_conflict = !written.empty();
  return {std::move(written), start + returning,
          start + (can_conflict ? conflict : "") + returning};
}

}  // namespace

table::table(std::shared_ptr<core::context> database, std::string_view name,
             std::span<const detail::field_info> fields, const detail::shape& row_shape)
    : database_{std::move(database)},
      names{name, fields, database_->engine->rules()},
      by_key{row_shape},
      all_columns{names.select_list(names.all)},
      find_sql{
          fmt::format("SELECT {} FROM {} WHERE {}", all_columns, names.table, names.key_test())},
      remove_sql{fmt::format("DELETE FROM {} WHERE {}", names.table, names.key_test())},
      update_fields{fields_of_update(names)},
      update_sql{sql_of_update(names)},
      with_keys{insertion_of(names, true)},
      without_generated_keys{insertion_of(names, false)} {}

void table::check(core::caller& from) const {
  if (checked_.load(std::memory_order_relaxed)) return;
  names.check_against(
      from.with_connection([&](sql::connection& on) { return on.describe(names.name); }).get());
  checked_ = true;
}

}  // namespace larder::orm
