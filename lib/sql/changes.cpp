#include "sql/changes.hpp"

#include <algorithm>

namespace larder::sql {

table_changes& changes::entry_for(const std::shared_ptr<const table_info>& table) {
  const auto found = std::ranges::find(tables_, table, &table_changes::table);
  return found != tables_.end() ? *found : tables_.emplace_back(table_changes{table});
}

std::vector<touched>* changes::add_row(const std::shared_ptr<const table_info>& table,
                                       std::uint64_t row_id) {
  table_changes& entry = entry_for(table);
  if (entry.mass) return nullptr;
  const bool second_row = entry.last_statement == statement_ && entry.last_row != row_id;
  if (statement_is_mass_ || second_row || entry.values.size() >= most_values) {
    add_mass(table);
    return nullptr;
  }
  entry.last_statement = statement_;
  entry.last_row = row_id;
  return &entry.values;
}

void changes::add_mass(const std::shared_ptr<const table_info>& table) {
  table_changes& entry = entry_for(table);
  entry.mass = true;
  entry.values.clear();
}

}  // namespace larder::sql
