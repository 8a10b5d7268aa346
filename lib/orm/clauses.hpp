#pragma once

#include <larder/detail/buffer.hpp>
#include <larder/policy.hpp>

#include "core/writes.hpp"
#include "orm/schema.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace larder::orm {

/// SQL in which every value is a `?`, with those values in order.
struct sql_text {
  std::string text;
  detail::buffer arguments{};
  std::size_t argument_count = 0;

  void bind(const value& argument);
  sql_text& operator+=(std::string_view more);
  sql_text& operator+=(const sql_text& more);

  [[nodiscard]] core::bound_sql bound() const { return {text, arguments.view(), argument_count}; }
};

/// A run of `detail::op` steps, as the parts of a statement.
class clauses {
 public:
  clauses(const schema& table, std::string_view steps);

  /// `list` is what to select.
  [[nodiscard]] sql_text select(std::string_view list) const;
  [[nodiscard]] sql_text count() const;
  [[nodiscard]] sql_text update() const;
  [[nodiscard]] sql_text remove() const;

  /// The steps that are cache settings.
  [[nodiscard]] std::string_view settings() const { return settings_.view(); }

 private:
  struct expression {
    sql_text sql;
    std::optional<detail::op> joined_by{};  // `both` or `either`, if that is its outermost operator
  };

  void read_step(detail::op step, detail::reader& in);
  void compare(detail::op step, detail::reader& in);
  void test_membership(detail::reader& in);
  void combine(detail::op step);
  [[nodiscard]] sql_text with_where(std::string start) const;

  const schema& table_;
  std::vector<expression> conditions_;
  sql_text assignments_;
  std::string order_;
  std::optional<std::int64_t> limit_;
  std::optional<std::int64_t> offset_;
  detail::buffer settings_;
};

}  // namespace larder::orm
