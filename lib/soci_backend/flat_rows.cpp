#include "soci_backend/flat_rows.hpp"

#include <cstdint>
#include <memory>
#include <new>

namespace larder::soci_backend {

flat_rows::flat_rows(const detail::row_set& rows, std::size_t heading_size)
    : column_count{rows.column_count}, row_count{rows.row_count} {
  detail::reader in{rows.bytes.view()};
  headings = heading_size != 0 ? in.take(heading_size) : in.take_values(2 * column_count);
  cells = in.rest();
}

detail::decoded flat_rows::keep(const detail::row_set& rows) {
  using word = std::uint64_t;
  const std::size_t words = (rows.bytes.size() + sizeof(word) - 1) / sizeof(word);
  const std::size_t in_all = words + sizeof(flat_rows) / sizeof(word);
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): the one way to have it beside its reference count.
  auto memory = std::make_shared_for_overwrite<word[]>(in_all);
  auto* bytes = reinterpret_cast<char*>(memory.get());
  rows.bytes.view().copy(bytes, rows.bytes.size());

  // Last, so that all that a hit touches is together: the cells, this, and the reference count.
  auto* view = new (memory.get() + words) flat_rows{rows};
  view->headings = {bytes, view->headings.size()};
  view->cells = {bytes + view->headings.size(), view->cells.size()};
  return {{std::move(memory), view}, in_all * sizeof(word)};
}

}  // namespace larder::soci_backend
