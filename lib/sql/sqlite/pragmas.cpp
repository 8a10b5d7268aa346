#include "sql/sqlite/pragmas.hpp"

#include "base/hash.hpp"
#include "sql/lexer.hpp"
#include "sql/sqlite/catalog.hpp"

namespace larder::sql::sqlite {

std::string pragma_set_by(const statement& sql) {
  lexer tokens{sql.text, sqlite_rules};
  token next = tokens.next();
  // These do not stop a pragma from taking effect.
  while (next.is_any({"explain", "query", "plan"})) next = tokens.next();
  if (!next.is("pragma")) return {};
  token name = tokens.next();
  next = tokens.next();
  if (next.is(".")) {
    name = tokens.next();
    next = tokens.next();
  }
  return next.kind != token_kind::end ? base::lower(name.unquoted()) : "";
}

bool is_connection_setting(std::string_view pragma) {
  // clang-format off
  return base::is_one_of(pragma, {
      "analysis_limit", "automatic_index", "busy_timeout", "cache_size", "cache_spill",
      "case_sensitive_like", "cell_size_check", "checkpoint_fullfsync", "count_changes",
      "foreign_keys", "full_column_names", "fullfsync", "ignore_check_constraints",
      "journal_size_limit", "legacy_alter_table", "max_page_count", "mmap_size", "query_only",
      "read_uncommitted", "recursive_triggers", "reverse_unordered_selects", "secure_delete",
      "short_column_names", "synchronous", "temp_store", "threads", "trusted_schema",
      "wal_autocheckpoint", "writable_schema"});
  // clang-format on
}

bool needs_file_alone(std::string_view pragma) {
  return pragma == "journal_mode" || pragma == "locking_mode";
}

bool locks_exclusively(handle& connection) {
  bool exclusive = false;
  prepared{connection, "PRAGMA main.locking_mode"}.for_each_row(
      {}, [&](const prepared& row) { exclusive = row.text(0) == "exclusive"; });
  return exclusive;
}

std::uint64_t state_digest(handle& connection) {
  detail::buffer facts;
  const auto add = [&](const char* sql) {
    prepared{connection, sql}.for_each_row({},
                                           [&](const prepared& row) { facts.put(row.column(0)); });
  };
  for (const char* sql :
       {"PRAGMA automatic_index", "PRAGMA full_column_names", "PRAGMA short_column_names",
        "PRAGMA reverse_unordered_selects", "PRAGMA trusted_schema", "PRAGMA main.locking_mode",
        "SELECT 'a' LIKE 'A'", "SELECT sqlite_source_id()",
        // The time zone, for a 'localtime' that is stored in a column.
        "SELECT datetime('2024-01-15', 'localtime') || datetime('2024-07-15', 'localtime')",
        "SELECT name || file FROM pragma_database_list WHERE seq > 1",
        "SELECT DISTINCT name FROM pragma_function_list WHERE NOT builtin ORDER BY 1"}) {
    add(sql);
  }
  if (sqlite3_db_filename(connection.native(), "temp") != nullptr) {
    add("SELECT sql FROM temp.sqlite_master");
  }
  return base::sha256({facts.view()})[0];
}

}  // namespace larder::sql::sqlite
