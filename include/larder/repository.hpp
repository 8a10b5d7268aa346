#pragma once

#include <larder/condition.hpp>
#include <larder/database.hpp>
#include <larder/detail/shape.hpp>
#include <larder/detail/table_access.hpp>
#include <larder/mapping.hpp>
#include <larder/selection.hpp>

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <tuple>
#include <vector>

namespace larder {

/// The rows of one table as `T`s. Safe from many threads. The first call that needs the database
/// checks the mapping against the table, and throws `mapping_error` if they differ.
///
/// A key is one value, or for a composite key one value for each column, or a tuple of them.
template <class T>
class repository {
  static_assert(detail::mapped<T>, "define mapping(larder::type<T>) beside the struct");

  using key_parts = detail::key_tuple<T>;
  static constexpr std::size_t key_size = std::tuple_size_v<key_parts>;
  static_assert(key_size > 0, "a repository needs a larder::key in the mapping");

 public:
  using key_type = std::conditional_t<key_size == 1, std::tuple_element_t<0, key_parts>, key_parts>;
  using pointer = std::shared_ptr<const T>;

  explicit repository(const database& db)
      : table_{db, detail::mapping_of<T>.schema, detail::mapping_of<T>.name, detail::fields_of<T>,
               detail::shape_of<detail::decode_single<T>, repository>()} {}

  /// Null if there is no such row; that answer is cached too.
  template <class... Key>
  pointer find(const Key&... key) const {
    detail::buffer bytes;
    put_key(bytes, key...);
    return std::static_pointer_cast<const T>(table_.find(bytes.view()));
  }

  /// For a composite key in braces.
  pointer find(const key_parts& key) const requires(key_size > 1) { return find<key_parts>(key); }

  /// One pointer for each key, in the order asked. The misses take one query for each 30,000
  /// values.
  template <class Keys = std::initializer_list<key_type>>
  std::vector<pointer> find_many(const Keys& keys) const {
    detail::buffer bytes;
    for (const auto& key : keys) put_key(bytes, key);
    auto found = table_.find_many(bytes.view());
    std::vector<pointer> typed;
    typed.reserve(found.size());
    for (auto& item : found) typed.push_back(std::static_pointer_cast<const T>(std::move(item)));
    return typed;
  }

  /// By a `unique` column. The entry survives writes to other rows. NULL finds nothing.
  template <auto Member, class V>
  pointer find_by(const V& wanted) const {
    const auto match = col<Member, T> == wanted && col<Member, T>.is_not_null();
    constexpr auto part = detail::fields_of<T>[detail::index_of<T, Member>].part;
    static_assert(part == detail::role::unique || (part == detail::role::key && key_size == 1),
                  "find_by needs a larder::unique column; use where(...) for others");
    const auto& form = detail::shape_of<detail::decode_single<T>, condition<T>>();
    return std::static_pointer_cast<const T>(table_.select(form, match.steps.view()));
  }

  selection<T> where(const condition<T>& match) const { return {table_, match.steps.view()}; }

  /// The whole table.
  selection<T> select() const { return {table_, {}}; }

  /// Returns the row as it was stored, with its generated columns.
  T insert(const T& item) const { return store_one(item, on_conflict::fail); }

  /// Inserts the row, or updates the one that has its key.
  T upsert(const T& item) const { return store_one(item, on_conflict::update); }

  /// Inserts all the rows or none, and returns them as they were stored.
  template <class Items = std::initializer_list<T>>
  std::vector<T> insert_many(const Items& items) const {
    detail::buffer bytes;
    for (const T& item : items) put_row(bytes, item);
    std::vector<T> stored;
    table_.insert(bytes.view(), on_conflict::fail, [&](const detail::row_set& result) {
      stored.push_back(detail::row_decoder<T>{result}.next());
    });
    return stored;
  }

  /// Writes every mapped column of the row with this key. False if there is no such row.
  bool update(const T& item) const {
    detail::buffer bytes;
    put_row(bytes, item);
    return table_.update(bytes.view());
  }

  /// False if there was no such row.
  template <class... Key>
  bool remove(const Key&... key) const {
    detail::buffer bytes;
    put_key(bytes, key...);
    return table_.remove(bytes.view());
  }

  bool remove(const key_parts& key) const requires(key_size > 1) { return remove<key_parts>(key); }

  /// A mass write: it drops all the table's entries. Returns the number of rows changed.
  template <std::same_as<assignment<T>>... More>
  std::int64_t update_where(condition<T> match, const assignment<T>& first,
                            const More&... more) const {
    match.steps.append(first.steps.view());
    (match.steps.append(more.steps.view()), ...);
    return table_.update_where(match.steps.view());
  }

  /// A mass write, like `update_where`.
  std::int64_t remove_where(const condition<T>& match) const {
    return table_.remove_where(match.steps.view());
  }

 private:
  using on_conflict = detail::table_access::on_conflict;

  template <class... Key>
  static void put_key(detail::buffer& out, const Key&... key) {
    if constexpr (sizeof...(key) == 1 && (detail::tuple_like<Key> && ...)) {
      std::apply([&](const auto&... parts) { put_key(out, parts...); }, key...);
    } else {
      static_assert(sizeof...(key) == key_size, "give one value for each key column");
      [&]<std::size_t... I>(std::index_sequence<I...>) {
        (detail::put_operand<std::tuple_element_t<I, key_parts>>(out, key), ...);
      }
      (std::make_index_sequence<key_size>{});
    }
  }

  static void put_row(detail::buffer& out, const T& item) {
    detail::for_each_field<T>([&](const auto& field) { detail::put(out, item.*field.member); });
  }

  [[nodiscard]] T store_one(const T& item, on_conflict conflict) const {
    detail::buffer bytes;
    put_row(bytes, item);
    T stored{};
    table_.insert(bytes.view(), conflict, [&](const detail::row_set& result) {
      stored = detail::row_decoder<T>{result}.next();
    });
    return stored;
  }

  detail::table_access table_;
};

}  // namespace larder
