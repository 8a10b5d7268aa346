#pragma once

#include <larder/convert.hpp>

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace larder {

/// Names a struct in the signature of its mapping, which ADL finds beside the struct:
///
///     constexpr auto mapping(larder::type<post>) {
///       return larder::table("posts", larder::key("id", &post::id).generated(),
///                            larder::column("likes", &post::likes));
///     }
///
/// The struct needs a default constructor. Members that the mapping leaves out keep their defaults.
template <class T>
struct type {};

namespace detail {

enum class role { column, unique, key };

template <role Role, class Owner, class Member>
struct field {
  static_assert(cell<Member>, "larder cannot store this member: specialise larder::converter");
  using member_type = Member;
  static constexpr role part = Role;

  std::string_view name;
  Member Owner::*member;
  bool is_generated = false;

  /// The database makes the value. A generated key is left to it when the member is zero or empty;
  /// any other generated column is read and never written.
  [[nodiscard]] constexpr field generated() const { return {name, member, true}; }
};

template <class... Fields>
struct table_mapping {
  std::string_view name;
  std::tuple<Fields...> fields;
  std::string_view schema{};

  /// For a PostgreSQL table that is not on the `search_path`.
  [[nodiscard]] constexpr table_mapping in_schema(std::string_view schema_name) const {
    return {name, fields, schema_name};
  }
};

}  // namespace detail

/// A column of the primary key. Several make a composite key, in the order given.
template <class Owner, class Member>
constexpr auto key(std::string_view name, Member Owner::*member) {
  return detail::field<detail::role::key, Owner, Member>{name, member};
}

/// A column with a unique index of its own, for `find_by`.
template <class Owner, class Member>
constexpr auto unique(std::string_view name, Member Owner::*member) {
  return detail::field<detail::role::unique, Owner, Member>{name, member};
}

template <class Owner, class Member>
constexpr auto column(std::string_view name, Member Owner::*member) {
  return detail::field<detail::role::column, Owner, Member>{name, member};
}

/// Names are quoted in SQL, so any text is a name, dots included. A schema goes in `in_schema`.
template <class... Fields>
constexpr auto table(std::string_view name, Fields... fields) {
  return detail::table_mapping<Fields...>{name, {fields...}};
}

namespace detail {

template <class T>
concept mapped = requires {
  mapping(type<T>{});
};

template <mapped T>
inline constexpr auto mapping_of = mapping(type<T>{});

/// Calls `visit(field)` for each field of T's mapping, in order.
template <class T, class Visit>
constexpr void for_each_field(Visit&& visit) {
  std::apply([&](const auto&... fields) { (visit(fields), ...); }, mapping_of<T>.fields);
}

/// A field without its types, for code that is not a template.
struct field_info {
  std::string_view name;
  role part;
  bool generated;
  bool holds_time;
};

template <class Member>
inline constexpr bool holds_time = is_time_point<Member> && !user_converted<Member>;
template <class Member>
inline constexpr bool holds_time<std::optional<Member>> = holds_time<Member>;

template <class T>
inline constexpr auto fields_of = std::apply(
    []<class... Fields>(const Fields&... fields) {
      return std::array{field_info{fields.name, Fields::part, fields.is_generated,
                                   holds_time<typename Fields::member_type>}...};
    },
    mapping_of<T>.fields);

template <class Pointer>
struct member_traits;
template <class Owner, class Member>
struct member_traits<Member Owner::*> {
  using owner = Owner;
  using member = Member;
};

/// Where `Member` stands in T's mapping; the number of fields if it is not there.
template <class T, auto Member>
inline constexpr std::size_t index_of = [] {
  std::size_t index = 0;
  bool found = false;
  for_each_field<T>([&](const auto& field) {
    if constexpr (std::is_same_v<decltype(field.member), decltype(Member)>) {
      found = found || field.member == Member;
    }
    index += found ? 0 : 1;
  });
  return index;
}();

template <class Field>
using key_part = std::conditional_t<Field::part == role::key,
                                    std::tuple<typename Field::member_type>, std::tuple<>>;
template <class... Fields>
auto key_parts(const table_mapping<Fields...>&)
    -> decltype(std::tuple_cat(std::declval<key_part<Fields>>()...));

/// The types of T's key columns, as a tuple.
template <class T>
using key_tuple = decltype(key_parts(mapping_of<T>));

/// Appends `operand` as a value to compare with a `Member`. Numbers and text go as they are, so
/// that nothing is narrowed or copied on the way.
template <class Member, class Operand>
void put_operand(buffer& out, const Operand& operand) {
  if constexpr (null_like<Operand>) {
    out.put({});
  } else if constexpr (is_optional<Operand>) {
    operand ? put_operand<Member>(out, *operand) : out.put({});
  } else if constexpr (is_optional<Member>) {
    put_operand<typename Member::value_type>(out, operand);
  } else if constexpr ((std::is_arithmetic_v<Member> && std::is_arithmetic_v<Operand> &&
                        !std::same_as<Member, bool> && !std::same_as<Member, float>) ||
                       (std::same_as<Member, std::string> && text_like<const Operand&>)) {
    put(out, operand);
  } else {
    static_assert(std::convertible_to<const Operand&, Member>,
                  "this value does not convert to the type of the column's member");
    put<Member>(out, operand);
  }
}

}  // namespace detail
}  // namespace larder
