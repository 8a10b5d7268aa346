#pragma once

// Between SQL values and the variables of `into` and `use`.

#include <larder/detail/buffer.hpp>

#include "soci_backend/calendar.hpp"
#include "soci_backend/flavour.hpp"
#include "soci_backend/result.hpp"

#include <concepts>
#include <string>
#include <utility>

namespace larder::soci_backend {

/// Reads one column's cells, none of them NULL. Throws `conversion_error` rather than damage one.
class cell_reader {
 public:
  cell_reader(const result& rows, std::size_t column, const flavour& habits, bool in_vector)
      : rows_{rows}, column_{column}, habits_{habits}, in_vector_{in_vector} {}

  template <std::signed_integral Integer>
  void read(const value& cell, Integer& into) const {
    const std::int64_t number = cell.type() == kind::integer ? cell.integer() : integer(cell);
    if (!std::in_range<Integer>(number)) refuse(cell, sizeof into == 2 ? "a short" : "an int");
    into = static_cast<Integer>(number);
  }

  void read(const value& cell, unsigned long long& into) const;
  void read(const value& cell, double& into) const;
  void read(const value& cell, char& into) const;
  void read(const value& cell, std::string& into) const;
  void read(const value& cell, std::tm& into) const;
  void read(const value& cell, soci::xml_type& into) const { read(cell, into.value); }
  void read(const value& cell, soci::long_string& into) const { read(cell, into.value); }

 private:
  [[nodiscard]] std::int64_t integer(const value& cell) const;
  [[nodiscard]] std::string text(const value& cell) const;
  [[noreturn]] void refuse(const value& cell, std::string_view type) const;

  const result& rows_;
  std::size_t column_;
  const flavour& habits_;
  bool in_vector_;
};

template <class T>
void put_variable(detail::buffer& out, const T& variable, const flavour& habits) {
  if constexpr (std::same_as<T, char>) {
    out.put_text({&variable, variable != '\0' || habits.loosely_typed ? 1U : 0U});
  } else if constexpr (std::integral<T>) {
    if (habits.loosely_typed || std::in_range<std::int64_t>(variable)) {
      out.put_integer(static_cast<std::int64_t>(variable));
    } else {
      out.put_text(std::to_string(variable));
    }
  } else if constexpr (std::same_as<T, double>) {
    out.put(value::of_real(variable));
  } else if constexpr (std::same_as<T, std::string>) {
    out.put_text(variable);
  } else if constexpr (std::same_as<T, std::tm>) {
    out.put_text(calendar_text(variable));
  } else {
    out.put_text(variable.value);
  }
}

}  // namespace larder::soci_backend
