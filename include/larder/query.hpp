#pragma once

#include <larder/convert.hpp>
#include <larder/detail/shape.hpp>
#include <larder/export.hpp>
#include <larder/inspection.hpp>
#include <larder/policy.hpp>
#include <larder/rows.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

namespace larder {
namespace core {
class context;
class conversation;
}  // namespace core

namespace detail {

/// Where a call goes: a database, and one connection of it for a `session`.
struct route {
  core::context* context = nullptr;
  core::conversation* conversation = nullptr;
};

/// A raw SQL request is the text, the number of parameters, the parameters, then cache settings.
template <class... Args>
void put_statement(buffer& out, std::string_view sql, const Args&... args) {
  out.put_text(sql);
  out.put_integer(sizeof...(args));
  (put(out, args), ...);
}

inline void put_statement(buffer& out, std::string_view sql, const parameters& args) {
  out.put_text(sql);
  out.put_integer(static_cast<std::int64_t>(args.size()));
  out.append(args.bytes());
}

LARDER_API object run_query(route to, const shape& form, std::string_view request);
LARDER_API std::int64_t run_execute(route to, std::string_view request);
LARDER_API answer run_any(route to, std::string_view request);
LARDER_API explanation run_explain(route to, std::string_view request);

/// The ways to take a result whose `all()` gives `rows<T>`.
template <class Self, class T>
class row_counts {
 public:
  /// Throws `row_count_error` unless there is exactly one row.
  [[nodiscard]] T one() const {
    const rows<T> found = static_cast<const Self&>(*this).all();
    if (found.size() != 1) refuse_row_count(found.size(), "exactly one");
    return found.front();
  }

  /// Throws `row_count_error` if there are several rows.
  [[nodiscard]] std::optional<T> maybe_one() const {
    const rows<T> found = static_cast<const Self&>(*this).all();
    if (found.size() > 1) refuse_row_count(found.size(), "at most one");
    if (found.empty()) return {};
    return std::optional<T>{std::in_place, found.front()};
  }
};

}  // namespace detail

/// One SQL statement with its parameters. It runs each time that rows are taken from it, and must
/// not outlive the database or session that made it.
template <class T>
class [[nodiscard]] query : public detail::cache_settings<query<T>>,
                            public detail::row_counts<query<T>, T> {
 public:
  template <class... Args>
  query(detail::route to, std::string_view sql, const Args&... args) : to_{to} {
    detail::put_statement(this->bytes(), sql, args...);
  }

  /// From the cache if it can be, else from the database. A write with RETURNING always runs.
  rows<T> all() const {
    const auto& form = detail::shape_of<detail::decode_all<T>>();
    return rows<T>{std::static_pointer_cast<const detail::row_list<T>>(
        detail::run_query(to_, form, this->request()))};
  }

 private:
  detail::route to_;
};

/// Runs existing SQL. Placeholders are `?`, `:name` or `$1`, one style to a statement. Names take
/// their arguments in order of first appearance, and a repeated name takes one.
class sql_runner {
 public:
  /// `T` is a mapped struct (by column name), a tuple or a scalar (by position), or `row`.
  template <class T = row, class... Args>
  larder::query<T> query(std::string_view sql, const Args&... args) const {
    return {to_, sql, args...};
  }

  /// Returns the number of rows changed. Text with no parameters may hold several statements; they
  /// run as one transaction, unless the text has its own or holds what cannot run in one.
  template <class... Args>
  std::int64_t execute(std::string_view sql, const Args&... args) const {
    return detail::run_execute(to_, request(sql, args...).view());
  }

  /// Runs a read, a write or a script, and says what the cache did. A script gives its last answer.
  template <class... Args>
  answer run(std::string_view sql, const Args&... args) const {
    return detail::run_any(to_, request(sql, args...).view());
  }

  /// Says what the cache would do, and runs nothing. Parameters may be left out.
  template <class... Args>
  [[nodiscard]] explanation explain(std::string_view sql, const Args&... args) const {
    return detail::run_explain(to_, request(sql, args...).view());
  }

 protected:
  [[nodiscard]] detail::route to() const { return to_; }
  void send_to(detail::route to) { to_ = to; }

 private:
  template <class... Args>
  static detail::buffer request(std::string_view sql, const Args&... args) {
    detail::buffer bytes;
    detail::put_statement(bytes, sql, args...);
    return bytes;
  }

  detail::route to_;
};

}  // namespace larder
