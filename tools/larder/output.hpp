#pragma once

#include <fmt/core.h>
#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace tool {

enum class exit_code : std::uint8_t {
  success = 0,
  failure = 1,    ///< The database, a file or a statement failed.
  bad_usage = 2,  ///< The command cannot work as written.
  finding = 3,    ///< The command worked, and found an uncached read or a server that is down.
};

/// Standard output. Both throw if it cannot be written, so that a full disk is not a success.
void write(std::string_view text);
void flush();

/// Writes and clears `text` once it is large, so that a long answer is never held whole.
void spill(std::string& text);

template <class... Args>
void print_line(fmt::format_string<Args...> form, Args&&... args) {
  write(fmt::format(form, std::forward<Args>(args)...) + '\n');
}

/// One line, with U+FFFD for what is not UTF-8.
void print_json(const nlohmann::ordered_json& document);

/// One message on standard error, safe for a terminal.
void complain(std::string_view message);

}  // namespace tool
