#include "orm/table.hpp"

#include <fmt/core.h>

#include <algorithm>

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
  const auto start = [&](std::string_view overriding) {
    if (written.empty()) return fmt::format("INSERT INTO {} DEFAULT VALUES", names.table);
    return fmt::format("INSERT INTO {} ({}){} VALUES ({})", names.table,
                       join(written, ", ", column), overriding,
                       join(written, ", ", [](std::size_t) { return "?"; }));
  };
  const std::string conflict = fmt::format(
      " ON CONFLICT ({}) DO UPDATE SET {}", join(names.keys, ", ", column),
      join(assigned_fields(names), ", ",
           [&](std::size_t field) { return fmt::format("{0} = excluded.{0}", column(field)); }));
  const std::string returning =
      " RETURNING " + join(names.all, ", ", [&](std::size_t field) {
        return fmt::format("{} AS {}", names.qualified(field), column(field));
      });
  // An upsert must name the row by its key, even one that only the database may choose.
  const bool gives_generated_key = std::ranges::any_of(
      written, [&](std::size_t field) { return names.fields[field].generated; });
  std::string upsert = start(gives_generated_key ? names.rules.overriding : "");
  if (!written.empty()) upsert += conflict;
  return {written, start(""), start("") + returning, upsert + returning};
}

}  // namespace

table::table(std::shared_ptr<core::context> database, std::string_view schema_name,
             std::string_view name, std::span<const detail::field_info> fields,
             const detail::shape& row_shape)
    : database_{std::move(database)},
      names{schema_name, name, fields, database_->engine->rules()},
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
  if (checked_.load(std::memory_order_acquire)) return;
  const auto actual =
      from.with_connection([&](sql::connection& on) { return on.describe(names.name); });
  names.check_against(actual.get());
  is_view_ = actual->is_view;
  checked_ = true;
}

// With RETURNING, SQLite 3.40 takes an insert into any view, stores nothing, and returns the row.
void table::check_takes_inserts(core::caller& from) const {
  if (!is_view_) return;
  const auto known = database_->known.single(with_keys.bare_sql);
  from.with_connection([&](sql::connection& on) { on.prepare(known->sql); });
}

}  // namespace larder::orm
