#pragma once

// Reads of SQL, from any interface: which can be cached, and how they are filled.

#include <larder/detail/function_ref.hpp>
#include <larder/detail/shape.hpp>
#include <larder/inspection.hpp>

#include "cache/local_entry.hpp"
#include "core/caller.hpp"
#include "core/protocol.hpp"
#include "core/writes.hpp"

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace larder::core {

/// The view for a read that begins now, or the reason why it cannot use the cache.
view view_for(caller& from);

/// The plan of a statement, as of `trusted`.
std::shared_ptr<const known_plan> plan_of(caller& from, const known_statement& known,
                                          const view& trusted);

/// Why a read with this plan cannot be cached; empty if it can.
std::string_view bypass_reason(const known_plan& plan, const entry_settings& settings,
                               std::string_view arguments);

/// `key` as this caller's connection state needs it. `storage` may hold its bytes.
cache::local_key key_for(caller& from, cache::local_key key, std::string& storage);

struct sql_read {
  const detail::shape& form;
  cache::local_key key;  ///< Stands for all the rest, and for `form`.
  bound_sql sql;
  std::string_view settings{};
  bool shadow = false;

  /// For a session only. If not zero, a result that cannot be cached may come in part: about this
  /// many bytes of it, or `max_entry_bytes` if it was its size that ruled it out.
  std::size_t stream_after = 0;
};

/// A plan that rules out caching whatever the arguments. A caller that keeps its statement can skip
/// `read` and its look-ups while this holds.
struct standing_bypass {
  std::shared_ptr<const known_plan> plan;
  cache::tick found_at = 0;

  /// Whether nothing has changed since, the schema included.
  [[nodiscard]] bool holds_for(caller& from) const;
};

struct read_result {
  detail::object value;
  origin source = origin::bypass;
  std::string reason{};
  std::int64_t changed = 0;
  std::unique_ptr<sql::cursor> rest{};  ///< The rows that `value` lacks, if it was streamed.
  standing_bypass standing{};
};

/// Runs one statement, through the cache if it can be. It may turn out to be a write.
read_result read(caller& from, const sql_read& request);

/// One of many reads of the same statement.
struct batch_item {
  std::string_view arguments;  ///< Also the bytes of its in-process key.
  bool shadow = false;
  detail::object* value;
};

/// Fetches the rows for all of `arguments` in one query, as the statement would give them for each.
/// Returns `sql::outcome::unstable`.
using batch_query = detail::function_ref<std::string_view(
    sql::connection&, std::span<const std::string_view> arguments,
    std::span<detail::row_set*> rows)>;

/// Reads one statement for many sets of arguments. The entries are those that `read` uses.
void read_many(caller& from, const detail::shape& form, std::uint32_t key_space,
               const known_statement& known, std::span<const batch_item> items, batch_query query);

}  // namespace larder::core
