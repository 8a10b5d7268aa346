#include <larder/detail/shape.hpp>
#include <larder/errors.hpp>
#include <larder/rows.hpp>

#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

namespace larder {
namespace detail {
namespace {

column_info next_column(reader& in) {
  const std::string_view name = in.next().bytes();
  return {name, in.next().bytes()};
}

std::string column_list(const row_set& result) {
  reader in{result.bytes.view()};
  std::string names;
  for (std::size_t i = 0; i < result.column_count; ++i) {
    names += i > 0 ? ", " : "";
    names += next_column(in).name;
  }
  return base::excerpt(names, 200);
}

/// The item with exactly that name, else the first that has it in another case, else the size.
template <class Items>
std::size_t place_of(const Items& items, std::string_view name) {
  auto found = std::ranges::find_if(items, [&](const auto& each) { return each.name == name; });
  if (found == items.end()) {
    found = std::ranges::find_if(
        items, [&](const auto& each) { return base::same_word(each.name, name); });
  }
  return static_cast<std::size_t>(found - items.begin());
}

}  // namespace

std::uint32_t new_key_space() {
  static std::atomic<std::uint32_t> last{0};
  return ++last;
}

void match_fields(const row_set& result, reader& in, std::span<const field_info> fields,
                  std::span<std::size_t> places) {
  std::ranges::fill(places, result.column_count);
  for (std::size_t column = 0; column < result.column_count; ++column) {
    const std::string_view name = next_column(in).name;
    const bool in_place = column < fields.size() && fields[column].name == name;
    const std::size_t field = in_place ? column : place_of(fields, name);
    if (field == fields.size()) continue;
    if (places[field] != result.column_count) {
      throw mapping_error{fmt::format(
          "the result has several columns named {}; select one of them, or rename the others",
          name)};
    }
    places[field] = column;
  }
  const auto missing = std::ranges::find(places, result.column_count);
  if (missing != places.end()) {
    throw mapping_error{fmt::format("the mapping needs a column named {}, but the result has: {}",
                                    fields[static_cast<std::size_t>(missing - places.begin())].name,
                                    column_list(result))};
  }
}

void match_count(const row_set& result, reader& in, std::span<std::string_view> names,
                 std::string_view type) {
  if (result.column_count != names.size()) {
    throw mapping_error{fmt::format("{} takes {} column(s), but the result has {}: {}", type,
                                    names.size(), result.column_count, column_list(result))};
  }
  for (std::string_view& name : names) name = next_column(in).name;
}

decoded decode_dynamic(const row_set& result) {
  auto whole = std::make_shared<grid>();
  whole->source = result;
  reader in{whole->source.bytes.view()};
  whole->columns.resize(result.column_count);
  for (column_info& column : whole->columns) column = next_column(in);
  whole->cells.resize(result.column_count * result.row_count);
  for (value& source : whole->cells) source = in.next();

  auto list = std::make_shared<row_list<row>>();
  list->items.reserve(result.row_count);
  for (std::size_t i = 0; i < result.row_count; ++i) list->items.emplace_back(whole, i);
  const std::size_t bytes = sizeof(grid) + sizeof(*list) + result.bytes.size() +
                            result.column_count * sizeof(column_info) +
                            whole->cells.size() * sizeof(value) + result.row_count * sizeof(row);
  list->source = std::move(whole);
  return {std::move(list), bytes};
}

void refuse_row_count(std::size_t found, std::string_view wanted) {
  throw row_count_error{fmt::format("found {} rows where there should be {}", found, wanted)};
}

}  // namespace detail

std::size_t row::index_of(std::size_t position) const {
  if (position >= size()) {
    throw mapping_error{fmt::format("there is no column {} in a row of {}", position, size())};
  }
  return position;
}

std::size_t row::index_of(std::string_view name) const {
  const std::size_t place = detail::place_of(grid_->columns, name);
  if (place == size()) {
    throw mapping_error{fmt::format("there is no column named {}; the result has: {}", name,
                                    detail::column_list(grid_->source))};
  }
  return place;
}

}  // namespace larder
