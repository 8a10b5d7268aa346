#pragma once

#include <larder/convert.hpp>
#include <larder/detail/buffer.hpp>
#include <larder/export.hpp>
#include <larder/mapping.hpp>
#include <larder/rows.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <tuple>

namespace larder::detail {

/// What the in-process tier holds and a hit returns: a C++ object of the type that was asked for.
using object = std::shared_ptr<const void>;

struct decoded {
  object value;
  std::size_t bytes = 0;  ///< An estimate of the memory that `value` owns.
};

/// A number that no other call returns. In-process keys in different spaces never match.
LARDER_API std::uint32_t new_key_space();

/// One way to turn a result into an object. The id keeps one shape's entries from another's.
class shape {
 public:
  using decoder = decoded (*)(const row_set&);

  explicit shape(decoder function) : decode_{function}, id_{new_key_space()} {}

  [[nodiscard]] std::uint32_t id() const { return id_; }
  [[nodiscard]] decoded decode(const row_set& result) const { return decode_(result); }

 private:
  decoder decode_;
  std::uint32_t id_;
};

/// Reads the heading of `result` from `in`, and notes in `places` the column that has each field's
/// name. Throws `mapping_error` for a field with no column, or with several.
LARDER_API void match_fields(const row_set& result, reader& in, std::span<const field_info> fields,
                             std::span<std::size_t> places);

/// Reads the heading into `names`, or throws `mapping_error` if it has another number of columns.
LARDER_API void match_count(const row_set& result, reader& in, std::span<std::string_view> names,
                            std::string_view type);

LARDER_API decoded decode_dynamic(const row_set& result);

/// Throws the `row_count_error` for `found` rows where `wanted` says how many there should be.
[[noreturn]] LARDER_API void refuse_row_count(std::size_t found, std::string_view wanted);

template <class T>
concept tuple_like = !cell<T> && !mapped<T> && requires {
  std::tuple_size<T>::value;
};

/// The heap memory that a `Member` made from `source` owns, roughly.
template <class Member>
std::size_t heap_bytes(const value& source) {
  constexpr std::size_t in_place = 15;
  constexpr std::size_t per_allocation = 24;
  constexpr std::size_t json_tree_per_byte = 12;
  const std::size_t size = source.bytes().size();
  if constexpr (is_optional<Member>) {
    return heap_bytes<typename Member::value_type>(source);
  } else if constexpr (std::same_as<Member, std::string>) {
    return size > in_place ? size + per_allocation : 0;
  } else {
    return size == 0 ? 0 : size * (json_like<Member> ? json_tree_per_byte : 1) + per_allocation;
  }
}

/// Makes one `T` from each row: a scalar or a tuple, by position.
template <class T>
class row_decoder {
 public:
  explicit row_decoder(const row_set& result) : in_{result.bytes.view()} {
    match_count(result, in_, names_, type_name<T>());
  }

  T next() {
    if constexpr (tuple_like<T>) {
      return [&]<std::size_t... I>(std::index_sequence<I...>) {
        return T{next_cell<std::tuple_element_t<I, T>>(I)...};
      }
      (std::make_index_sequence<width()>{});
    } else {
      return next_cell<T>(0);
    }
  }

  [[nodiscard]] std::size_t heap() const { return heap_; }

 private:
  static constexpr std::size_t width() {
    if constexpr (tuple_like<T>) {
      return std::tuple_size_v<T>;
    } else {
      return 1;
    }
  }

  template <class Member>
  Member next_cell(std::size_t column) {
    const value source = in_.next();
    heap_ += heap_bytes<Member>(source);
    return convert<Member>(source, {}, names_[column]);
  }

  reader in_;
  std::array<std::string_view, width()> names_;
  std::size_t heap_ = 0;
};

/// Makes one mapped struct from each row, by column name.
template <mapped T>
class row_decoder<T> {
 public:
  explicit row_decoder(const row_set& result)
      : in_{result.bytes.view()}, column_count_{result.column_count} {
    match_fields(result, in_, fields_of<T>, places_);
    for (std::size_t i = 0; i < places_.size(); ++i) in_order_ = in_order_ && places_[i] == i;
    in_order_ = in_order_ && column_count_ == places_.size();
  }

  T next() {
    T item{};
    fill(item);
    return item;
  }

  /// The same into a `T` that is already in its place.
  void fill(T& item) {
    if (!in_order_) {
      cells_.resize(column_count_);
      for (value& source : cells_) source = in_.next();
    }
    std::size_t index = 0;
    for_each_field<T>([&]<class Field>(const Field& field) {
      using member = typename Field::member_type;
      const value source = in_order_ ? in_.next() : cells_[places_[index++]];
      heap_ += heap_bytes<member>(source);
      item.*field.member = convert<member>(source, mapping_of<T>.name, field.name);
    });
  }

  [[nodiscard]] std::size_t heap() const { return heap_; }

 private:
  reader in_;
  std::size_t column_count_;
  std::array<std::size_t, fields_of<T>.size()> places_{};
  bool in_order_ = true;
  std::vector<value> cells_;
  std::size_t heap_ = 0;
};

/// Decodes to a `row_list<T>`.
template <class T>
decoded decode_all(const row_set& result) {
  if constexpr (std::same_as<T, row>) {
    return decode_dynamic(result);
  } else {
    row_decoder<T> decoder{result};
    auto list = std::make_shared<row_list<T>>();
    list->items.reserve(result.row_count);
    for (std::size_t i = 0; i < result.row_count; ++i) {
      if constexpr (mapped<T>) {
        decoder.fill(list->items.emplace_back());
      } else {
        list->items.push_back(decoder.next());
      }
    }
    return {std::move(list), sizeof(row_list<T>) + result.row_count * sizeof(T) + decoder.heap()};
  }
}

/// Decodes to a `T`, or to null if there is no row.
template <class T>
decoded decode_single(const row_set& result) {
  if (result.row_count == 0) return {};
  if (result.row_count > 1) refuse_row_count(result.row_count, "at most one with that key");
  row_decoder<T> decoder{result};
  auto item = std::make_shared<const T>(decoder.next());
  return {std::move(item), sizeof(T) + decoder.heap()};
}

/// One shape for each decoder and each `Use`. Calls whose keys could look alike use different ones.
template <shape::decoder Decode, class Use = void>
const shape& shape_of() {
  static const shape instance{Decode};
  return instance;
}

}  // namespace larder::detail
