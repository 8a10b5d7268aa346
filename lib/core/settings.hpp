#pragma once

#include <larder/detail/buffer.hpp>
#include <larder/options.hpp>
#include <larder/policy.hpp>

#include "cache/counter.hpp"
#include "sql/connection.hpp"
#include "sql/dialect.hpp"

#include <optional>
#include <string_view>
#include <vector>

namespace larder::core {

/// Returns the options, or throws `usage_error` naming the one that is wrong.
options checked(options settings);

/// A request's `ttl`, `in_namespace` and `group`.
struct entry_settings {
  /// `steps` holds these three kinds of `detail::op` and no others.
  explicit entry_settings(std::string_view steps);

  std::string_view bytes;
  std::optional<lifetime> ttl;
  std::vector<cache::counter> namespaces;
  std::optional<std::string_view> group;
};

/// What the options say of a read of some tables: the strictest of each table's.
struct table_limits {
  table_limits(const options& settings, const sql::dialect& rules, const sql::plan& analysed);

  /// For a read whose tables are not known beforehand.
  explicit table_limits(const options& settings);

  lifetime ttl;
  std::chrono::milliseconds max_staleness;
  bool is_uncached = false;  ///< One of the tables is, whatever ttl a query gives.
};

}  // namespace larder::core
