#pragma once

#include <larder/convert.hpp>
#include <larder/detail/buffer.hpp>
#include <larder/export.hpp>
#include <larder/value.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace larder {

struct column_info {
  std::string_view name;
  std::string_view declared_type;  ///< As the database names it; empty if it does not.
};

namespace detail {

/// A result with every cell found. The views point into `source`.
struct grid {
  row_set source;
  std::vector<column_info> columns;
  std::vector<value> cells;
};

}  // namespace detail

/// One row of a result whose columns are known only at run time. It keeps its cells alive.
class LARDER_API row {
 public:
  row(std::shared_ptr<const detail::grid> grid, std::size_t index)
      : grid_{std::move(grid)}, first_{grid_->cells.data() + index * grid_->columns.size()} {}

  [[nodiscard]] std::span<const column_info> columns() const { return grid_->columns; }
  [[nodiscard]] std::size_t size() const { return grid_->columns.size(); }
  [[nodiscard]] const value* begin() const { return first_; }
  [[nodiscard]] const value* end() const { return first_ + size(); }

  /// By position, or by name in any case. Throws `mapping_error` if there is no such column.
  const value& operator[](std::size_t position) const { return first_[index_of(position)]; }
  const value& operator[](std::string_view name) const { return first_[index_of(name)]; }

  /// The same cell as a `T`. Throws `conversion_error` if it does not fit.
  template <class T>
  [[nodiscard]] T get(std::size_t position) const {
    const value& cell = (*this)[position];
    return detail::convert<T>(cell, {}, grid_->columns[position].name);
  }
  template <class T>
  [[nodiscard]] T get(std::string_view name) const {
    return get<T>(index_of(name));
  }

 private:
  [[nodiscard]] std::size_t index_of(std::size_t position) const;
  [[nodiscard]] std::size_t index_of(std::string_view name) const;

  std::shared_ptr<const detail::grid> grid_;
  const value* first_;
};

namespace detail {

template <class T>
struct row_list {
  std::vector<T> items;
};

template <>
struct row_list<row> {
  std::vector<row> items;
  std::shared_ptr<const grid> source;
};

}  // namespace detail

/// The rows of a result: immutable, shared with the cache, and valid whatever is written later.
/// A copy costs one reference count.
template <class T>
class rows {
 public:
  using value_type = T;
  using const_iterator = typename std::vector<T>::const_iterator;
  using const_reference = typename std::vector<T>::const_reference;

  explicit rows(std::shared_ptr<const detail::row_list<T>> list) : list_{std::move(list)} {}

  [[nodiscard]] std::size_t size() const { return list_->items.size(); }
  [[nodiscard]] bool empty() const { return list_->items.empty(); }
  [[nodiscard]] const_iterator begin() const { return list_->items.begin(); }
  [[nodiscard]] const_iterator end() const { return list_->items.end(); }
  [[nodiscard]] const_reference front() const { return list_->items.front(); }
  [[nodiscard]] const_reference back() const { return list_->items.back(); }
  [[nodiscard]] const_reference at(std::size_t index) const { return list_->items.at(index); }
  const_reference operator[](std::size_t index) const { return list_->items[index]; }

  /// A copy that the caller may change.
  [[nodiscard]] std::vector<T> to_vector() const { return list_->items; }

  /// Dynamic rows only. An empty result has its columns too.
  [[nodiscard]] std::span<const column_info> columns() const requires std::same_as<T, row> {
    return list_->source->columns;
  }

 private:
  std::shared_ptr<const detail::row_list<T>> list_;
};

}  // namespace larder
