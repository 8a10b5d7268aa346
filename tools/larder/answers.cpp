#include "answers.hpp"

#include "display.hpp"
#include "json_values.hpp"
#include "output.hpp"

#include <array>
#include <utility>

namespace tool {
namespace {

std::string_view name_of(larder::origin source) {
  constexpr std::array names{"hit", "miss", "bypass", "write"};
  return names.at(static_cast<std::size_t>(source));
}

template <class Items, class Append>
void append_array(std::string& to, const Items& items, Append append) {
  to += '[';
  bool is_first = true;
  for (const auto& item : items) {
    if (!std::exchange(is_first, false)) to += ',';
    append(item);
  }
  to += ']';
}

table_cell cell_for(const larder::value& cell) {
  switch (cell.type()) {
    case larder::kind::null:
      return {"NULL"};
    case larder::kind::boolean:
      return {cell.integer() != 0 ? "true" : "false"};
    case larder::kind::integer:
      return {std::to_string(cell.integer()), true};
    case larder::kind::real:
      return {to_text(cell.real()), true};
    case larder::kind::blob:
      return {"x'" + to_hex(cell.bytes()) + "'"};
    default:
      return {std::string{cell.bytes()}};
  }
}

}  // namespace

void print_json_answer(const larder::answer& given) {
  std::string line = "{";
  if (!given.rows.columns().empty()) {
    line += R"("columns":)";
    append_array(line, given.rows.columns(),
                 [&](const larder::column_info& column) { append_quoted(line, column.name); });
    line += R"(,"rows":)";
    append_array(line, given.rows, [&](const larder::row& row) {
      append_array(line, row, [&](const larder::value& cell) { append_json(line, cell); });
      spill(line);
    });
    line += ',';
  }
  append_quoted(line += R"("cache":)", name_of(given.cache));
  if (given.cache == larder::origin::bypass) append_quoted(line += R"(,"reason":)", given.reason);
  if (given.cache == larder::origin::write)
    line += R"(,"changed":)" + std::to_string(given.changed);
  write(line += "}\n");
}

void print_json_error(std::string_view message) {
  std::string line = R"({"error":)";
  append_quoted(line, message);
  write(line += "}\n");
}

void print_answer(const larder::answer& given, std::chrono::nanoseconds took) {
  std::vector<std::string_view> headings;
  for (const larder::column_info& column : given.rows.columns()) headings.push_back(column.name);
  print_table(headings, given.rows.size(), [&](std::size_t row, std::size_t column) {
    return cell_for(given.rows[row].begin()[column]);
  });

  std::string summary;
  if (given.cache == larder::origin::write) {
    summary = counted(static_cast<std::size_t>(given.changed), "row") + " changed, ";
  } else if (!headings.empty()) {
    summary = counted(given.rows.size(), "row") + ", ";
  }
  summary += fmt::format("{}, {}", name_of(given.cache), readable(took));
  if (given.cache == larder::origin::bypass && !headings.empty()) summary += ": " + given.reason;
  print_line("({})", printable(summary));
}

}  // namespace tool
