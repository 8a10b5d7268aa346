#pragma once

#include <larder/detail/buffer.hpp>
#include <larder/detail/shape.hpp>

#include <cstddef>
#include <string_view>

namespace larder::soci_backend {

/// A view of a result. Its cells stay in the flat form, since only `into` knows the types wanted.
struct flat_rows {
  flat_rows() = default;

  /// A `heading_size` of zero is worked out.
  explicit flat_rows(const detail::row_set& rows, std::size_t heading_size = 0);

  /// Makes an object that is a `flat_rows` and owns its bytes, all in one allocation.
  static detail::decoded keep(const detail::row_set& rows);
  static const flat_rows& in(const detail::object& kept) {
    return *static_cast<const flat_rows*>(kept.get());
  }

  [[nodiscard]] std::size_t size() const { return headings.size() + cells.size(); }

  std::size_t column_count = 0;
  std::size_t row_count = 0;
  std::string_view headings;
  std::string_view cells;
};

}  // namespace larder::soci_backend
