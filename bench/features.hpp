#pragma once

#include "data.hpp"

#include <cstdint>
#include <string>

namespace bench::features {

/// Where the features are timed.
struct ground {
  std::string prefix;  ///< Of each case's label.
  const dataset& (*read_only)();
  const dataset& (*changing)();

  /// The store of the cases that have the in-process tier.
  store near;
};

/// Each way to read a run of `size` posts, beside SOCI. `rows` says the size in words.
void add_sized(const ground& on, std::int64_t size, const std::string& rows);

/// The time of one line of `larder sql --jsonl` that selects `size` rows, beside the case of
/// `add_sized` that reads them through SOCI. Each line is asked ten times.
void add_tool(const ground& on, std::int64_t size, const std::string& rows, std::int64_t lines);

}  // namespace bench::features
