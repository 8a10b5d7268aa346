#pragma once

// How `remember` writes an object as values, and reads it back.

#include <larder/convert.hpp>
#include <larder/detail/shape.hpp>
#include <larder/mapping.hpp>
#include <larder/rows.hpp>

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <string>
#include <tuple>

namespace larder::detail {

template <class T>
inline constexpr bool is_rows = false;
template <class T>
inline constexpr bool is_rows<rows<T>> = true;

template <class T>
inline constexpr bool is_shared_ptr = false;
template <class T>
inline constexpr bool is_shared_ptr<std::shared_ptr<const T>> = true;

template <class T>
concept container = requires(T items, typename T::value_type item) {
  items.size();
  items.insert(items.end(), std::move(item));
};

/// A map's `pair<const K, V>` cannot be built up; its `pair<K, V>` can.
template <class T>
struct element_of {
  using type = typename T::value_type;
};
template <class T>
requires requires {
  typename T::mapped_type;
}
struct element_of<T> {
  using type = std::pair<typename T::key_type, typename T::mapped_type>;
};

/// `nlohmann::json`, spelled so that only code that needs the full header must include it.
template <class T>
using json_for = std::conditional_t<std::is_void_v<T>, void, nlohmann::json>;

template <class T>
concept is_complete = requires {
  sizeof(T);
};

/// Types that round-trip as their own bits, whatever SQL makes of them.
template <class T>
concept plain_bits = (std::is_arithmetic_v<T> || std::is_enum_v<T> ||
                      is_time_point<T>)&&sizeof(T) <= sizeof(std::uint64_t);

struct any_member {
  template <class Member>
  operator Member() const;
};

/// Whether the aggregate `T` has more members than there are indices.
template <class T, std::size_t... I>
constexpr bool has_more_members(std::index_sequence<I...> /*indices*/) {
  return std::is_aggregate_v<T> && requires {
    T{(void(I), any_member{})..., any_member{}};
  };
}

/// A struct that its mapping covers. Storing any other by its mapping would lose members.
template <class T>
concept wholly_mapped =
    mapped<T> && !has_more_members<T>(std::make_index_sequence<fields_of<T>.size()>{});

template <class T>
struct fragment {
  static void write(buffer& out, const T& item) {
    if constexpr (plain_bits<T>) {
      out.put_word(item);
    } else if constexpr (json_like<T>) {
      put(out, T::to_cbor(item));
    } else if constexpr (plain_cell<T>) {
      put(out, item);
    } else if constexpr (is_optional<T> || is_shared_ptr<T>) {
      out.put_integer(item ? 1 : 0);
      if (item) write_part(out, *item);
    } else if constexpr (wholly_mapped<T>) {
      for_each_field<T>([&](const auto& field) { write_part(out, item.*field.member); });
    } else if constexpr (tuple_like<T>) {
      std::apply([&](const auto&... parts) { (write_part(out, parts), ...); }, item);
    } else if constexpr (container<T> || is_rows<T>) {
      out.put_integer(static_cast<std::int64_t>(item.size()));
      for (const typename T::value_type& part : item) write_part(out, part);
    } else {
      static_assert(!std::same_as<T, row>, "remember takes typed rows, not dynamic ones");
      static_assert(is_complete<json_for<T>>,
                    "remember needs a mapping for this type, or to_json, from_json and "
                    "<nlohmann/json.hpp>");
      static_assert(!mapped<T> || std::is_constructible_v<json_for<T>, const T&>,
                    "this struct has members that its mapping leaves out: give it to_json");
      write_part(out, json_for<T>(item));
    }
  }

  /// Adds to `heap` the memory that the object owns, roughly.
  static T read(reader& in, std::size_t& heap) {
    if constexpr (plain_bits<T>) {
      return in.word<std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>>();
    } else if constexpr (plain_cell<T>) {
      const value source = in.next();
      heap += heap_bytes<T>(source);
      if constexpr (json_like<T>) {
        return T::from_cbor(source.bytes());
      } else {
        return convert<T>(source, {}, "a remembered value");
      }
    } else if constexpr (is_optional<T>) {
      if (in.next().integer() == 0) return {};
      return T{std::in_place, fragment<typename T::value_type>::read(in, heap)};
    } else if constexpr (is_shared_ptr<T>) {
      using inner = std::remove_const_t<typename T::element_type>;
      if (in.next().integer() == 0) return {};
      heap += sizeof(inner);
      return std::make_shared<const inner>(fragment<inner>::read(in, heap));
    } else if constexpr (wholly_mapped<T>) {
      T item{};
      for_each_field<T>([&]<class Field>(const Field& field) {
        item.*field.member = fragment<typename Field::member_type>::read(in, heap);
      });
      return item;
    } else if constexpr (tuple_like<T>) {
      return [&]<std::size_t... I>(std::index_sequence<I...>) {
        return T{fragment<std::tuple_element_t<I, T>>::read(in, heap)...};
      }
      (std::make_index_sequence<std::tuple_size_v<T>>{});
    } else if constexpr (is_rows<T>) {
      using element = typename T::value_type;
      return T{std::make_shared<row_list<element>>(
          row_list<element>{fragment<std::vector<element>>::read(in, heap)})};
    } else if constexpr (container<T>) {
      return read_container(in, heap);
    } else {
      return fragment<json_for<T>>::read(in, heap).template get<T>();
    }
  }

  /// Spells out the layout, so that a build with another one takes other entries.
  static void describe(std::string& out) {
    out += type_name<T>();
    out += std::to_string(sizeof(T));
    if constexpr (is_shared_ptr<T>) {
      describe_part<typename T::element_type>(out);
    } else if constexpr (wholly_mapped<T>) {
      for_each_field<T>([&]<class Field>(const Field& field) {
        out += field.name;
        describe_part<typename Field::member_type>(out);
      });
    } else if constexpr (tuple_like<T>) {
      [&]<std::size_t... I>(std::index_sequence<I...>) {
        (describe_part<std::tuple_element_t<I, T>>(out), ...);
      }
      (std::make_index_sequence<std::tuple_size_v<T>>{});
    } else if constexpr (!plain_cell<T> && (is_optional<T> || container<T> || is_rows<T>)) {
      describe_part<typename T::value_type>(out);
    }
  }

 private:
  template <class Part>
  static void write_part(buffer& out, const Part& part) {
    fragment<Part>::write(out, part);
  }

  template <class Part>
  static void describe_part(std::string& out) {
    out += '(';
    fragment<std::remove_const_t<Part>>::describe(out);
    out += ')';
  }

  static T read_container(reader& in, std::size_t& heap) {
    using element = typename element_of<T>::type;
    constexpr std::size_t per_node = 48;
    const std::size_t count = in.count();
    T items;
    if constexpr (requires { items.capacity(); }) {
      items.reserve(count);
    } else {
      heap += count * per_node;
    }
    heap += count * sizeof(element);
    for (std::size_t i = 0; i < count; ++i) {
      items.insert(items.end(), fragment<element>::read(in, heap));
    }
    return items;
  }
};

template <class T>
decoded decode_fragment(const row_set& stored) {
  reader in{stored.bytes.view()};
  std::size_t heap = sizeof(T);
  auto item = std::make_shared<const T>(fragment<T>::read(in, heap));
  if (!in.done()) reader::refuse_bytes();
  return {std::move(item), heap};
}

template <class T>
const std::string& layout_of() {
  static const std::string layout = [] {
    std::string text;
    fragment<T>::describe(text);
    return text;
  }();
  return layout;
}

}  // namespace larder::detail
