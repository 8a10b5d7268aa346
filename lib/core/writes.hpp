#pragma once

// The one write path. It only runs statements: the engine notes what they write, and tells the
// protocol when they commit.

#include <larder/detail/function_ref.hpp>

#include "core/caller.hpp"
#include "core/statements.hpp"
#include "sql/connection.hpp"

#include <cstddef>
#include <memory>
#include <string_view>

namespace larder::core {

/// SQL with its arguments.
struct bound_sql {
  std::string_view text;
  std::string_view arguments{};
  std::size_t argument_count = 0;
};

/// Throws `usage_error` unless the text is one statement that takes that many arguments.
std::shared_ptr<const known_statement> one_statement(context& database, const bound_sql& sql);

/// Inside `transact`, nothing may run outside its transaction. Throws if `sql` would.
void check_transact(caller& from, const sql::statement& sql);

/// Notes that a query for some reads has just run past the cache.
void count_bypass(tally& counts, std::string_view reason, const tally::timing& began,
                  std::size_t reads = 1);

/// Runs one statement of any kind on the database, past the cache. If it turns out to be a read,
/// it counts as a bypass for `reason`.
void run_uncached(caller& from, const known_statement& known, const sql::call& request,
                  std::string_view reason, sql::outcome& result);

/// The same for a statement that is meant as a write.
void write(caller& from, const bound_sql& sql, sql::outcome& result, bool mass = false);

/// Runs each statement, as one transaction if they allow it. Gives the last one's rows, and the
/// total of rows changed.
void run_script(caller& from, const bound_sql& sql, sql::outcome& result);

void transact(caller& from, detail::function_ref<void()> body);

}  // namespace larder::core
