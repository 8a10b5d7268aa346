#include "sql/postgresql/recorder.hpp"

#include "sql/postgresql/values.hpp"

#include <algorithm>

namespace larder::sql::postgresql {
namespace {

constexpr std::string_view one_row_notice = "LD001";
constexpr std::string_view mass_notice = "LD002";
constexpr std::string_view untraced_write = "a write could not be traced";

/// Appends the primary key first. False if the row does not have the columns that we know.
bool add_values(const relation& table, std::string_view record, std::vector<touched>& out) {
  if (record.empty()) return true;
  const auto fields = fields_of_record(record);
  if (fields.size() != table.own.columns.size()) return false;
  const table_info& family = *table.family;
  // A partition may have its columns in another order.
  const auto field = [&](std::size_t column) -> const std::optional<std::string>& {
    return fields[table.own.find_column(family.columns[column].name).value()];
  };
  if (family.has_row_counters()) {
    std::uint64_t hash = 0;
    for (const std::size_t column : family.primary_key) {
      hash = hash_stored(value::of_text(field(column).value_or("")), hash);
    }
    out.push_back({touched::primary_key, hash});
  }
  for (std::size_t column = 0; column < family.columns.size(); ++column) {
    if (family.columns[column].is_watched() && field(column)) {
      out.push_back({column, hash_stored(value::of_text(*field(column)))});
    }
  }
  return true;
}

}  // namespace

void recorder::begin_transaction(std::shared_ptr<const catalog> names) {
  written.clear();
  names_ = std::move(names);
}

void recorder::take(const PGresult* notice) noexcept {
  const std::string_view code = field_of(notice, PG_DIAG_SQLSTATE);
  if (code != one_row_notice && code != mass_notice) return;
  ++notices;
  try {
    const Oid id = base::parse<Oid>(field_of(notice, PG_DIAG_MESSAGE_PRIMARY)).value_or(0);
    const relation* table = names_ ? names_->find(id) : nullptr;
    if (table == nullptr || code == mass_notice) return add_mass(id);
    add_row(*table, field_of(notice, PG_DIAG_MESSAGE_DETAIL),
            field_of(notice, PG_DIAG_MESSAGE_HINT));
  } catch (const std::exception&) {
    written.add_everything(untraced_write);
  }
}

void recorder::add_mass(Oid table) {
  const relation* found = names_ ? names_->find(table) : nullptr;
  found != nullptr ? written.add_mass(found->family) : written.add_everything(untraced_write);
}

void recorder::add_row(const relation& table, std::string_view old_row, std::string_view new_row) {
  std::vector<touched> found;
  if (!add_values(table, old_row, found) || !add_values(table, new_row, found)) {
    return written.add_mass(table.family);
  }
  const std::uint64_t row_id = table.family->has_row_counters() ? found.at(0).hash : notices;
  std::vector<touched>* values = written.add_row(table.family, row_id);
  if (values == nullptr) return;
  for (const touched& each : found) {
    if (std::ranges::find(*values, each) == values->end()) values->push_back(each);
  }
}

std::vector<Oid> recorder::tables() const {
  std::vector<Oid> ids;
  for (const table_changes& each : written.tables()) ids.push_back(each.table->id);
  std::ranges::sort(ids);
  return ids;
}

}  // namespace larder::sql::postgresql
