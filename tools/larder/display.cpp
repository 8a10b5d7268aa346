#include "display.hpp"

#include "output.hpp"

#include <algorithm>
#include <cstdint>
#include <cwchar>

namespace tool {
namespace {

constexpr std::size_t widest_column = 60;

bool sets_direction(wchar_t letter) {
  return (letter >= 0x202A && letter <= 0x202E) || (letter >= 0x2066 && letter <= 0x2069);
}

std::string escape_for(std::uint32_t code, bool is_byte) {
  if (code == '\n') return "\\n";
  if (code == '\r') return "\\r";
  if (code == '\t') return "\\t";
  if (is_byte) return fmt::format("\\x{:02x}", code);
  return code <= 0xFFFF ? fmt::format("\\u{:04x}", code) : fmt::format("\\U{:08x}", code);
}

/// Moves one character, or one stray byte, from `text` to `to`. Returns its width.
std::size_t move_character(std::string& to, std::string_view& text) {
  wchar_t letter = 0;
  std::mbstate_t state{};
  const std::size_t size = std::mbrtowc(&letter, text.data(), text.size(), &state);
  const bool is_byte = size <= 1 || size > text.size();
  const std::string_view taken = text.substr(0, is_byte ? 1 : size);
  text.remove_prefix(taken.size());
  if (const int width = is_byte || sets_direction(letter) ? -1 : wcwidth(letter); width >= 0) {
    to += taken;
    return static_cast<std::size_t>(width);
  }
  const std::string escape = escape_for(
      is_byte ? static_cast<unsigned char>(taken[0]) : static_cast<std::uint32_t>(letter), is_byte);
  to += escape;
  return escape.size();
}

void append_cell(std::string& line, const table_cell& cell, std::size_t width, bool is_last) {
  const std::size_t start = line.size();
  const std::size_t padding = width - std::min(width, append_printable(line, cell.text));
  if (cell.is_number) {
    line.insert(start, padding, ' ');
  } else if (!is_last) {
    line.append(padding, ' ');
  }
  line += is_last ? "\n" : " | ";
}

}  // namespace

std::size_t append_printable(std::string& to, std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    std::size_t plain = 0;
    while (plain < text.size() && text[plain] >= ' ' && text[plain] <= '~') ++plain;
    to.append(text.data(), plain);
    text.remove_prefix(plain);
    width += plain + (text.empty() ? 0 : move_character(to, text));
  }
  return width;
}

std::string printable(std::string_view text) {
  std::string shown;
  append_printable(shown, text);
  return shown;
}

std::string readable(std::chrono::nanoseconds time) {
  const double micros = std::chrono::duration<double, std::micro>{time}.count();
  if (micros < 1e3) return fmt::format("{:.{}f} us", micros, micros < 10 ? 1 : 0);
  return micros < 1e6 ? fmt::format("{:.2f} ms", micros / 1e3)
                      : fmt::format("{:.2f} s", micros / 1e6);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void print_table(const std::vector<std::string_view>& headings, std::size_t rows,
                 const cell_source& cell_at) {
  const std::size_t columns = headings.size();
  std::vector<std::size_t> widths(columns);
  std::string text;
  const auto widen = [&](std::size_t column, std::string_view content) {
    widths[column] = std::clamp(append_printable(text, content), widths[column], widest_column);
    text.clear();
  };
  for (std::size_t column = 0; column < columns; ++column) widen(column, headings[column]);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      widen(column, cell_at(row, column).text);
    }
  }

  for (std::size_t column = 0; column < columns; ++column) {
    append_cell(text, {std::string{headings[column]}}, widths[column], column + 1 == columns);
  }
  for (std::size_t column = 0; column < columns; ++column) {
    text.append(widths[column], '-').append(column + 1 == columns ? "\n" : "-+-");
  }
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      append_cell(text, cell_at(row, column), widths[column], column + 1 == columns);
    }
    spill(text);
  }
  write(text);
}

void print_table(const std::vector<std::string_view>& headings,
                 const std::vector<std::vector<table_cell>>& rows) {
  print_table(headings, rows.size(),
              [&](std::size_t row, std::size_t column) { return rows[row][column]; });
}

void print_field(std::string_view label, std::string_view text) {
  print_line("{:<16} {}", printable(label) + (label.empty() ? "" : ":"), printable(text));
}

}  // namespace tool
