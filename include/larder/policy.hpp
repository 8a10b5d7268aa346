#pragma once

#include <larder/detail/buffer.hpp>

#include <chrono>
#include <cstdint>
#include <string_view>

namespace larder {

/// How long an entry may be kept. Zero means "do not cache". Entries are invalidated by writes
/// whatever their lifetime, so this bounds memory and the age of what larder cannot see.
using lifetime = std::chrono::milliseconds;
inline constexpr lifetime forever = lifetime::max();

namespace detail {

/// A request is a run of these, each followed by its values. Its bytes are its in-process key, so a
/// hit needs no SQL. Conditions are in postfix order.
enum class op : std::uint8_t {
  ttl,           // milliseconds
  in_namespace,  // name
  group,         // name
  equal,         // column, value; likewise down to `like`
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  like,
  in,  // column, count, values
  both,
  either,
  negation,
  ascending,  // column
  descending,
  limit,  // count
  offset,
  assign,  // column, value
};

/// The cache settings that a query, a selection and a `policy` share. Each returns a changed copy.
template <class Self>
class cache_settings {
 public:
  /// Replaces the default and per-table lifetimes. Throws `usage_error` when run, if negative.
  [[nodiscard]] Self ttl(lifetime duration) const {
    return with(op::ttl, value::of_integer(duration.count()));
  }

  /// `database::invalidate_namespace(name)` drops the entry. It may be in several.
  [[nodiscard]] Self in_namespace(std::string_view name) const {
    return with(op::in_namespace, value::of_text(name));
  }

  /// Entries of one group are kept on one memcached server.
  [[nodiscard]] Self group(std::string_view name) const {
    return with(op::group, value::of_text(name));
  }

  [[nodiscard]] std::string_view request() const { return request_.view(); }

 protected:
  buffer& bytes() { return request_; }

  [[nodiscard]] Self with(op step, const value& operand) const {
    Self copy{static_cast<const Self&>(*this)};
    copy.request_.put_word(step);
    copy.request_.put(operand);
    return copy;
  }

 private:
  buffer request_;
};

}  // namespace detail

/// Cache settings for `remember`: `larder::policy{}.ttl(5min).in_namespace("user:7")`.
class policy : public detail::cache_settings<policy> {};

}  // namespace larder
