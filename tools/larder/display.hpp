#pragma once

// Text for a person at a terminal. It needs a UTF-8 locale.

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace tool {

/// Appends `text` with control characters and stray bytes as `\n`, `\x1b` or `\u202e`, so that data
/// cannot move the cursor or reorder a line. Returns the width on screen of what it appended.
std::size_t append_printable(std::string& to, std::string_view text);
std::string printable(std::string_view text);

/// With a unit that suits it, as `41 us` or `1.25 s`.
std::string readable(std::chrono::nanoseconds time);

/// `1 row`, `2 rows`.
std::string counted(std::size_t count, std::string_view noun);

struct table_cell {
  std::string text;
  bool is_number = false;
};

using cell_source = std::function<table_cell(std::size_t row, std::size_t column)>;

/// Prints aligned columns, asking for each cell twice in place of keeping them. Nothing is cut: a
/// very wide cell pushes the rest of its own row along.
void print_table(const std::vector<std::string_view>& headings, std::size_t rows,
                 const cell_source& cell_at);

void print_table(const std::vector<std::string_view>& headings,
                 const std::vector<std::vector<table_cell>>& rows);

/// `label:  text`, aligned with its neighbours.
void print_field(std::string_view label, std::string_view text);

}  // namespace tool
