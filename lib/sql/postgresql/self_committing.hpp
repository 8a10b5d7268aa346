#pragma once

#include <larder/detail/function_ref.hpp>

#include "sql/postgresql/line.hpp"
#include "sql/postgresql/prepared.hpp"
#include "sql/postgresql/sampler.hpp"
#include "sql/postgresql/transaction.hpp"

#include <string_view>

namespace larder::sql::postgresql {

/// One run of a statement that refuses a transaction, and so cannot be signed. Other caches learn
/// of it from the journal. Ours is told before the call returns, whether or not it succeeded.
struct self_committing {
  /// For one that writes no row, but may change the schema.
  [[nodiscard]] result run_alone(sampler& schema) const;

  /// For one whose commits change answers while it runs. Nothing can be bumped between them, so
  /// everything is bumped before it starts, and nothing is stored until it has ended.
  [[nodiscard]] result run_fenced(exchange& source) const;

  line& on;
  transaction& announcer;
  prepared& code;
  std::string_view arguments;

 private:
  [[nodiscard]] result run(detail::function_ref<bool()> may_have_written) const;
};

}  // namespace larder::sql::postgresql
