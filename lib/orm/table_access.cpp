#include <larder/detail/table_access.hpp>

#include <larder/errors.hpp>

#include "core/quick_hit.hpp"
#include "core/reads.hpp"
#include "core/remember.hpp"
#include "core/writes.hpp"
#include "orm/batch_find.hpp"
#include "orm/clauses.hpp"
#include "orm/table.hpp"

#include <algorithm>

namespace larder::detail {
namespace {

/// The SQL is made only if the key is not a hit in the process.
template <class MakeSql>
object read_steps(const orm::table& source, const shape& form, cache::local_key key,
                  std::string_view steps, MakeSql make_sql) {
  object found;
  const core::glance first = core::quick_hit(source.route(), key, found);
  if (first == core::glance::hit) return found;
  core::caller from{source.route()};
  source.check(from);
  const orm::clauses parts{source.names, steps};
  const orm::sql_text sql = make_sql(parts);
  return core::read(from, {form, key, sql.bound(), parts.settings(), first == core::glance::shadow})
      .value;
}

/// Decodes a select of key columns to those values, as `find_many` takes them.
decoded decode_keys(const row_set& result) {
  reader in{result.bytes.view()};
  in.take_values(2 * result.column_count);
  return {std::make_shared<const std::string>(in.rest()), sizeof(std::string) + in.rest().size()};
}

std::int64_t write_rows(const orm::table& target, const core::bound_sql& sql, bool mass = false) {
  core::caller from{target.route()};
  target.check(from);
  sql::outcome result;
  core::write(from, sql, result, mass);
  return result.changed;
}

std::vector<value> next_row(const orm::table& target, reader& in) {
  std::vector<value> cells(target.names.fields.size());
  for (value& each : cells) each = in.next();
  return cells;
}

buffer pick(const std::vector<value>& cells, const std::vector<std::size_t>& fields) {
  buffer picked;
  for (const std::size_t field : fields) picked.put(cells[field]);
  return picked;
}

bool leaves_key_unset(const orm::table& target, const std::vector<value>& cells) {
  return std::ranges::any_of(target.names.keys, [&](std::size_t field) {
    return target.names.fields[field].generated && cells[field].integer() == 0;
  });
}

}  // namespace

table_access::table_access(const database& db, std::string_view schema, std::string_view name,
                           std::span<const field_info> fields, const shape& by_key)
    : table_{std::make_shared<orm::table>(db.context(), schema, name, fields, by_key)} {}

object table_access::find(std::string_view key) const {
  const orm::table& source = *table_;
  const cache::local_key local{source.by_key.id(), key};
  object found;
  const core::glance first = core::quick_hit(source.route(), local, found);
  if (first == core::glance::hit) return found;
  core::caller from{source.route()};
  source.check(from);
  const core::bound_sql sql{source.find_sql, key, source.names.keys.size()};
  return core::read(from, {source.by_key, local, sql, {}, first == core::glance::shadow}).value;
}

std::vector<object> table_access::find_many(std::string_view keys) const {
  return orm::find_many(*table_, keys);
}

object table_access::select(const shape& form, std::string_view steps) const {
  return read_steps(*table_, form, {form.id(), steps}, steps,
                    [&](const orm::clauses& parts) { return parts.select(table_->all_columns); });
}

object table_access::count(const shape& form, std::string_view steps) const {
  return read_steps(*table_, form, {form.id(), steps}, steps,
                    [](const orm::clauses& parts) { return parts.count(); });
}

std::optional<std::vector<object>> table_access::select_by_ids(std::string_view steps) const {
  const orm::table& source = *table_;
  const shape& form = shape_of<decode_keys>();
  const std::string key = std::string{base::bytes_of(source.by_key.id())} += steps;
  core::caller from{source.route()};
  std::vector<object> found;
  const auto read_ids = [&] {
    return read_steps(source, form, {form.id(), key}, steps, [&](const orm::clauses& parts) {
      return parts.select(source.names.select_list(source.names.keys));
    });
  };
  // Any write to one of the rows also ends the list of ids, so only that needs watching.
  const bool whole = core::read_at_one_moment(from, read_ids, [&](const object& ids) {
    found = orm::find_many(source, *static_cast<const std::string*>(ids.get()));
  });
  if (!whole || std::ranges::find(found, nullptr) != found.end()) return {};
  return found;
}

void table_access::insert(std::string_view rows, on_conflict conflict,
                          function_ref<void(const row_set&)> stored) const {
  const orm::table& target = *table_;
  core::caller from{target.route()};
  target.check(from);
  target.check_takes_inserts(from);
  reader in{rows};
  const auto insert_row = [&](const std::vector<value>& cells) {
    const auto& way =
        leaves_key_unset(target, cells) ? target.without_generated_keys : target.with_keys;
    const std::string& text = conflict == on_conflict::update ? way.upsert_sql : way.insert_sql;
    sql::outcome result;
    core::write(from, {text, pick(cells, way.fields).view(), way.fields.size()}, result);
    if (result.rows.row_count != 1) refuse_row_count(result.rows.row_count, "one inserted row");
    try {
      stored(result.rows);
    } catch (conversion_error& problem) {
      if (!from.talk().in_transaction()) problem.add_context("after the row was stored for good");
      throw;
    }
  };
  if (in.done()) return;
  const std::vector<value> first = next_row(target, in);
  if (in.done()) return insert_row(first);
  core::transact(from, [&] {
    insert_row(first);
    while (!in.done()) insert_row(next_row(target, in));
  });
}

bool table_access::update(std::string_view row) const {
  const orm::table& target = *table_;
  reader in{row};
  const buffer arguments = pick(next_row(target, in), target.update_fields);
  return write_rows(target, {target.update_sql, arguments.view(), target.update_fields.size()}) > 0;
}

bool table_access::remove(std::string_view key) const {
  return write_rows(*table_, {table_->remove_sql, key, table_->names.keys.size()}) > 0;
}

std::int64_t table_access::update_where(std::string_view steps) const {
  return write_rows(*table_, orm::clauses{table_->names, steps}.update().bound(), true);
}

std::int64_t table_access::remove_where(std::string_view steps) const {
  return write_rows(*table_, orm::clauses{table_->names, steps}.remove().bound(), true);
}

}  // namespace larder::detail
