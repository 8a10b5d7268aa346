#include "sql/postgresql/purity.hpp"

#include "sql/postgresql/pipeline.hpp"
#include "sql/postgresql/types.hpp"

#include <fmt/core.h>

namespace larder::sql::postgresql {
namespace {

// A result `with time zone` but no date takes today's offset from UTC, and JSON is made by a
// user's cast where there is one.
constexpr std::string_view functions_sql = R"(
SELECT p.oid AS larder_function, proname, provolatile, lanname IN ('c', 'internal') AND prokind <> 'a',
  prorettype = 'pg_catalog.timetz'::regtype OR (proname ~ 'json' AND EXISTS (
    SELECT FROM pg_catalog.pg_cast JOIN pg_catalog.pg_proc f ON f.oid = castfunc
    WHERE casttarget = 'pg_catalog.json'::regtype AND f.oid >= 16384 AND f.probin IS NULL))
FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_language l ON l.oid = prolang
WHERE p.oid = ANY ($1::oid[]) ORDER BY proname)";

/// STABLE covers the clock and table readers, but also these built-in functions, which depend only
/// on the schema and on settings that are part of an entry's key.
bool depends_only_on_settings(std::string_view name) {
  // These parse text, which may say 'now'.
  if (base::mentions(name, "record")) return false;
  const bool is_operator = name.starts_with("date_") || name.starts_with("timestamp_") ||
                           name.starts_with("timestamptz_") || name == "interval_pl_timestamptz";
  const bool is_json = name.starts_with("json") || name.ends_with("to_json") || name == "to_jsonb";
  const bool is_search = name.ends_with("to_tsquery") || name.starts_with("ts_match_") ||
                         name == "to_tsvector" || name == "ts_headline";
  if (is_operator) return !name.ends_with("_in");
  // clang-format off
  return is_json || is_search || base::is_one_of(name, {
      "anytextcat", "array_to_string", "concat", "concat_ws", "convert", "convert_from",
      "convert_to", "current_database", "current_schema", "date", "enum_first", "enum_last",
      "enum_range", "extract", "format", "generate_series", "length", "make_timestamptz", "money",
      "numeric", "overlaps", "pg_typeof", "quote_literal", "quote_nullable", "textanycat", "time",
      "timestamp", "timestamptz", "timezone", "to_char", "to_date", "to_number", "to_timestamp"});
  // clang-format on
}

/// These built-in functions are volatile, but write no table and leave nothing on the connection.
bool only_varies(std::string_view name) {
  return base::is_one_of(name, {"random", "random_normal", "gen_random_uuid", "clock_timestamp",
                                "timeofday", "pg_sleep", "pg_is_in_recovery"});
}

}  // namespace

purity judge_functions(line& on, const std::set<Oid>& functions) {
  purity verdict;
  if (functions.empty()) return verdict;
  const result found = ask_kept(on, functions_sql, {array_of(functions)});
  for (int row = 0; row < found.rows(); ++row) {
    const std::string_view name = found.text(row, 1);
    const std::string_view volatility = found.text(row, 2);
    const bool built_in = found.number(row) < first_user_oid;
    // Nothing holds a function in SQL or PL/pgSQL to its label: an IMMUTABLE one can read tables.
    const bool label_is_trusted = built_in || found.truth(row, 3);
    std::string_view fault;
    if (volatility == "v") {
      fault = "is volatile";
    } else if (!label_is_trusted) {
      fault = "may read tables";
    } else if (volatility == "s" &&
               (!built_in || found.truth(row, 4) || !depends_only_on_settings(name))) {
      fault = "depends on more than its arguments";
    }
    verdict.only_read = verdict.only_read && label_is_trusted &&
                        (volatility != "v" || (built_in && only_varies(name)));
    if (!fault.empty() && verdict.bypass.empty()) {
      verdict.bypass = fmt::format("it calls {}(), which {}", name, fault);
    }
  }
  return verdict;
}

}  // namespace larder::sql::postgresql
