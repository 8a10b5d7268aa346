#pragma once

#include <larder/inspection.hpp>

#include <chrono>
#include <string_view>

namespace tool {

/// One line of the line protocol.
void print_json_answer(const larder::answer& given);
void print_json_error(std::string_view message);

/// The rows as a table, then a line that says what the cache did.
void print_answer(const larder::answer& given, std::chrono::nanoseconds took);

}  // namespace tool
