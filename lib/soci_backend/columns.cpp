#include "soci_backend/columns.hpp"

#include <utility>

namespace larder::soci_backend {
namespace {

column_type type_of_value(const value& cell) {
  if (cell.type() == kind::integer) return column::int32;
  return cell.type() == kind::real ? column::real : column::text;
}

column_type widened(column_type type, const value& cell) {
  const bool is_whole = type == column::int32 || type == column::int64 || type == column::uint64;
  if (!is_whole && type != column::real) return type;
  switch (cell.type()) {
    case kind::integer:
      return type == column::int32 && !std::in_range<int>(cell.integer()) ? column::int64 : type;
    case kind::real:
      return column::real;
    case kind::text:
    case kind::blob:
      return column::text;
    default:
      return type;
  }
}

}  // namespace

std::vector<column_type> types_for_row(const result& rows, const flavour& habits) {
  std::vector<column_type> types;
  detail::reader first_row = rows.cells_at_hand();
  for (std::size_t i = 0; i < rows.column_count(); ++i) {
    const value first = first_row.done() ? value{} : first_row.next();
    types.push_back(habits.type_of(rows.column(i).declared).value_or(type_of_value(first)));
  }
  if (!habits.loosely_typed) return types;
  for (detail::reader cells = rows.cells_at_hand(); !cells.done();) {
    for (column_type& type : types) type = widened(type, cells.next());
  }
  return types;
}

}  // namespace larder::soci_backend
