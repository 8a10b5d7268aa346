#pragma once

#include <larder/convert.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace tool {

inline constexpr std::size_t deepest_nesting = 32;

/// One piece of SQL to run.
struct request {
  std::string sql;
  larder::parameters arguments{};
};

/// Reads `{"sql": "...", "params": [...]}`. Other keys, such as a log's timestamps, are passed
/// over. Throws `larder::usage_error` at the first fault, and never quotes a value.
request parse_request(std::string_view line);

/// Reads the `[...]` alone.
larder::parameters parse_parameters(std::string_view array);

}  // namespace tool
