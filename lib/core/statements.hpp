#pragma once

#include <larder/detail/function_ref.hpp>
#include <larder/options.hpp>

#include "cache/local_tier.hpp"
#include "core/namespaces.hpp"
#include "core/settings.hpp"
#include "core/tallies.hpp"
#include "sql/connection.hpp"
#include "sql/statement.hpp"

#include <memory>
#include <optional>
#include <string_view>

namespace larder::core {

/// A text that holds exactly one statement.
struct known_statement {
  sql::statement sql;
  tally* counts;
};

struct known_plan {
  known_plan(sql::plan found, const options& settings, const sql::dialect& rules, tally& tallied);
  known_plan(const known_plan&) = delete;
  known_plan& operator=(const known_plan&) = delete;
  ~known_plan() = default;

  sql::plan analysed;
  placement place;  // points into `analysed`
  table_limits limits;
  tally* counts;
};

/// What has been worked out about each text of SQL, within a fixed budget.
class statements {
 public:
  statements(const options& settings, const sql::dialect& rules, tallies& counted);

  /// Null if the text holds several statements, or none.
  std::shared_ptr<const known_statement> single(std::string_view text);

  /// Calls `analyse` unless the statement was analysed under this schema and connection state.
  std::shared_ptr<const known_plan> plan_for(const known_statement& known, std::uint64_t schema,
                                             std::uint64_t state,
                                             detail::function_ref<sql::plan()> analyse);

 private:
  const options& settings_;
  const sql::dialect& rules_;
  tallies& counted_;
  cache::local_tier known_;
};

}  // namespace larder::core
