#pragma once

#include <larder/export.hpp>
#include <larder/stats.hpp>

#include <string>

namespace larder {

/// The `Content-Type` of `to_prometheus`.
inline constexpr const char* prometheus_content_type = "text/plain; version=0.0.4; charset=utf-8";

struct prometheus_options {
  /// Starts every metric's name. Give each database in a process its own.
  std::string prefix = "larder";

  /// Adds about ten series for each statement, of which there can be a thousand.
  bool per_statement = false;
};

/// Prometheus's text format: the totals, and the same by table. Labels are escaped, with U+FFFD
/// for bytes that are not UTF-8. Throws `usage_error` for a prefix that cannot start a name.
LARDER_API std::string to_prometheus(const statistics& snapshot,
                                     const prometheus_options& settings = {});

}  // namespace larder
