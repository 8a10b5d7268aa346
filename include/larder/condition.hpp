#pragma once

#include <larder/detail/buffer.hpp>
#include <larder/mapping.hpp>
#include <larder/policy.hpp>

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string_view>
#include <utility>

namespace larder {

/// A test on the rows of T's table, made with `col` and joined by `&&`, `||` and `!`. It means what
/// it means in SQL, except that `== std::nullopt` and `!= std::nullopt` are the null tests.
template <class T>
struct [[nodiscard]] condition {
  detail::buffer steps;

  friend condition operator&&(condition left, const condition& right) {
    left.steps.append(right.steps.view());
    left.steps.put_word(detail::op::both);
    return left;
  }

  friend condition operator||(condition left, const condition& right) {
    left.steps.append(right.steps.view());
    left.steps.put_word(detail::op::either);
    return left;
  }

  friend condition operator!(condition inner) {
    inner.steps.put_word(detail::op::negation);
    return inner;
  }
};

template <class T>
struct ordering {
  detail::op direction;
  std::int64_t column;
};

/// A column's new value in `update_where`, made with `set`.
template <class T>
struct assignment {
  detail::buffer steps;
};

namespace detail {

template <auto Member, class T>
class column_ref {
  using member = typename member_traits<decltype(Member)>::member;
  static_assert(index_of<T, Member> < fields_of<T>.size(), "this member is not in the mapping");
  static constexpr auto index = static_cast<std::int64_t>(index_of<T, Member>);

 public:
  // clang-format off
  template <class V> condition<T> operator==(const V& v) const { return step(op::equal, v); }
  template <class V> condition<T> operator!=(const V& v) const { return step(op::not_equal, v); }
  template <class V> condition<T> operator<(const V& v) const { return step(op::less, v); }
  template <class V> condition<T> operator<=(const V& v) const { return step(op::less_equal, v); }
  template <class V> condition<T> operator>(const V& v) const { return step(op::greater, v); }
  template <class V> condition<T> operator>=(const V& v) const { return step(op::greater_equal, v); }
  // clang-format on

  condition<T> is_null() const { return step(op::equal, std::nullopt); }
  condition<T> is_not_null() const { return step(op::not_equal, std::nullopt); }

  /// SQL's LIKE, with `\` as the escape character.
  condition<T> like(std::string_view pattern) const {
    return step<condition<T>, std::string>(op::like, pattern);
  }

  /// An empty list matches no row.
  template <class Values>
  condition<T> in(const Values& values) const {
    condition<T> result;
    start(result.steps, op::in);
    result.steps.put_integer(std::ssize(values));
    for (const auto& operand : values) put_operand<member>(result.steps, operand);
    return result;
  }

  template <class V>
  condition<T> in(std::initializer_list<V> values) const {
    return in<std::initializer_list<V>>(values);
  }

  [[nodiscard]] constexpr ordering<T> asc() const { return {op::ascending, index}; }
  [[nodiscard]] constexpr ordering<T> desc() const { return {op::descending, index}; }
  constexpr operator ordering<T>() const { return asc(); }

  template <class Result = condition<T>, class As = member, class V>
  static Result step(op action, const V& operand) {
    Result result;
    start(result.steps, action);
    put_operand<As>(result.steps, operand);
    return result;
  }

 private:
  static void start(buffer& out, op action) {
    out.put_word(action);
    out.put_integer(index);
  }
};

template <auto Member>
using owner_of = typename member_traits<decltype(Member)>::owner;

}  // namespace detail

/// A mapped column: `col<&post::likes> > 10`. For an inherited member, name the mapped struct too:
/// `col<&post::id, post>`.
template <auto Member, class T = detail::owner_of<Member>>
inline constexpr detail::column_ref<Member, T> col{};

template <auto Member, class T = detail::owner_of<Member>, class V>
assignment<T> set(const V& new_value) {
  return detail::column_ref<Member, T>::template step<assignment<T>>(detail::op::assign, new_value);
}

}  // namespace larder
