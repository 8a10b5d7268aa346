#pragma once

#include <larder/condition.hpp>
#include <larder/detail/shape.hpp>
#include <larder/detail/table_access.hpp>
#include <larder/policy.hpp>
#include <larder/query.hpp>
#include <larder/rows.hpp>

#include <cstdint>
#include <memory>
#include <vector>

namespace larder {

/// Some rows of one table. Each step returns a changed copy, and nothing runs until rows are taken.
/// It must not outlive its repository.
template <class T>
class [[nodiscard]] selection : public detail::cache_settings<selection<T>>,
                                public detail::row_counts<selection<T>, T> {
 public:
  selection(const detail::table_access& table, std::string_view steps) : table_{&table} {
    this->bytes().append(steps);
  }

  /// Earlier orderings come first.
  template <class... More>
  selection order_by(ordering<T> first, const More&... more) const {
    if constexpr (sizeof...(more) == 0) {
      return this->with(first.direction, value::of_integer(first.column));
    } else {
      return order_by(first).order_by(more...);
    }
  }

  /// Both throw `usage_error` when run, if negative.
  selection limit(std::int64_t count) const {
    return this->with(detail::op::limit, value::of_integer(count));
  }
  selection offset(std::int64_t count) const {
    return this->with(detail::op::offset, value::of_integer(count));
  }

  /// Caches only the ids under `Objects` and takes the rows from `Object`. After one update it
  /// reloads the ids and that row. A hit costs a look-up and a copy for each row.
  selection by_ids() const {
    selection copy{*this};
    copy.by_ids_ = true;
    return copy;
  }

  rows<T> all() const {
    if (by_ids_) {
      if (const auto found = table_->select_by_ids(this->request())) return gather(*found);
    }
    const auto& form = detail::shape_of<detail::decode_all<T>, selection>();
    return rows<T>{
        std::static_pointer_cast<const detail::row_list<T>>(table_->select(form, this->request()))};
  }

  /// How many rows `all()` would give.
  [[nodiscard]] std::int64_t count() const {
    const auto& form = detail::shape_of<detail::decode_single<std::int64_t>, selection>();
    return *static_cast<const std::int64_t*>(table_->count(form, this->request()).get());
  }

 private:
  static rows<T> gather(const std::vector<detail::object>& found) {
    auto list = std::make_shared<detail::row_list<T>>();
    list->items.reserve(found.size());
    for (const auto& item : found) list->items.push_back(*static_cast<const T*>(item.get()));
    return rows<T>{std::move(list)};
  }

  const detail::table_access* table_;
  bool by_ids_ = false;
};

}  // namespace larder
