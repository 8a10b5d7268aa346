#include "core/namespaces.hpp"

#include <algorithm>

namespace larder::core {
namespace {

using cache::counter;

counter family_of(const sql::table_info& table, std::size_t column) {
  if (column == sql::touched::primary_key) return counter::rows(table.name);
  const sql::table_column& watched = table.columns[column];
  return watched.is_unique ? counter::unique_values(table.name, watched.name)
                           : counter::scopes(table.name, watched.name);
}

}  // namespace

placement::placement(const sql::plan& analysed) {
  for (const auto& table : analysed.reads) objects_.push_back(counter::objects(table->name));
  // Nothing bumps this one: such a result ends with the epoch, when a view's definition changes.
  if (objects_.empty()) objects_.push_back(counter::objects("no-table"));
  if (analysed.restrictions.empty()) return;

  const sql::table_info& table = *analysed.reads.front();
  object_ = counter::object(table.name);
  const auto narrow = [&](std::size_t family, const std::vector<std::size_t>& columns, bool scope) {
    std::vector<part> parts;
    for (const std::size_t column : columns) {
      const auto found = std::ranges::find(analysed.restrictions, table.columns[column].name,
                                           &sql::restriction::column);
      if (found == analysed.restrictions.end()) return;
      parts.push_back({&table.columns[column], &*found});
    }
    narrowings_.push_back({family_of(table, family), std::move(parts), scope});
  };
  if (table.has_row_counters()) narrow(sql::touched::primary_key, table.primary_key, false);
  for (const bool scope : {false, true}) {
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
      const sql::table_column& each = table.columns[column];
      if (each.is_watched() && each.is_unique != scope) narrow(column, {column}, scope);
    }
  }
}

bool placement::dependencies(std::string_view arguments,
                             std::vector<cache::dependency>& out) const {
  out.reserve(std::max<std::size_t>(objects_.size(), 2));
  for (const narrowing& way : narrowings_) {
    std::optional<std::uint64_t> hash = 0;
    for (const auto& [column, equal_to] : way.parts) {
      if (hash) hash = sql::hash_operand(*column, equal_to->value_in(arguments), *hash);
    }
    if (!hash) continue;
    const counter member = way.family.member(*hash);
    out.push_back({way.is_scope ? member : *object_});
    out.push_back({way.is_scope ? *object_ : member});
    return !way.is_scope;
  }
  for (const counter& table : objects_) out.push_back({table});
  return false;
}

std::vector<counter> placement::best_case() const {
  if (narrowings_.empty()) return objects_;
  const narrowing& way = narrowings_.front();
  return way.is_scope ? std::vector{way.family, *object_} : std::vector{*object_, way.family};
}

void bumps_of(const sql::table_changes& written, std::vector<counter>& out) {
  const sql::table_info& table = *written.table;
  out.push_back(counter::objects(table.name));
  if (written.mass) out.push_back(counter::object(table.name));
  for (const auto& [column, hash] : written.values) {
    out.push_back(family_of(table, column).member(hash));
  }
}

std::vector<counter> single_row_bumps(const sql::table_info& table) {
  std::vector<counter> all{counter::objects(table.name)};
  if (table.has_row_counters()) all.push_back(family_of(table, sql::touched::primary_key));
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    if (table.columns[column].is_watched()) all.push_back(family_of(table, column));
  }
  return all;
}

}  // namespace larder::core
