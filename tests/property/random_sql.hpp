#pragma once

// Random SQL for SQLite over two tables, t and u, each with the columns a, b and c. It is drawn
// from few values, many of them equal in some column's eyes, so that statements meet.

#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace property {

/// Turns one number into one piece of SQL, so that RapidCheck can shrink a list of them.
class random_sql {
 public:
  explicit random_sql(std::uint64_t seed) : random_{seed} {}

  /// Statements that make the tables and the view v, with some rows. A few may fail.
  std::vector<std::string> schema();

  /// Has at most one `?1`.
  std::string select();
  std::string write();
  std::string transaction_control();
  std::string definition();
  std::string literal();

  std::size_t below(std::size_t limit) { return random_() % limit; }

 private:
  std::string pick(std::initializer_list<std::string_view> choices);

  /// Replaces each `<name>` in the pattern with a random piece of that kind.
  std::string expand(std::string_view pattern);
  std::string piece(std::string_view name);

  std::mt19937_64 random_;
};

}  // namespace property
