#include "sql/postgresql/session_state.hpp"

#include "base/hash.hpp"
#include "sql/postgresql/pipeline.hpp"
#include "sql/postgresql/setting_names.hpp"
#include "sql/postgresql/values.hpp"

#include <utility>

namespace larder::sql::postgresql {
namespace {

constexpr std::string_view state_sql = R"(
SELECT current_user AS larder_role, session_user,
  least(current_setting('extra_float_digits')::int, 1),  -- Higher values all print alike.
  ARRAY(SELECT current_setting(name) FROM unnest(ARRAY[
    'search_path', 'TimeZone', 'DateStyle', 'IntervalStyle', 'timezone_abbreviations',
    'client_encoding', 'bytea_output', 'lc_monetary', 'lc_numeric', 'lc_time',
    'default_text_search_config', 'row_security', 'standard_conforming_strings', 'array_nulls',
    'transform_null_equals', 'quote_all_identifiers', 'xmlbinary', 'xmloption',
    'gin_fuzzy_search_limit', 'session_replication_role', 'default_transaction_isolation',
    'default_transaction_read_only', 'default_transaction_deferrable']) AS name),
  ARRAY(SELECT (pg_identify_object(classid, objid, 0)).name FROM pg_catalog.pg_depend
        WHERE refclassid = 'pg_catalog.pg_namespace'::regclass AND refobjid = pg_my_temp_schema()
        ORDER BY 1),
  ARRAY(SELECT name FROM pg_catalog.pg_prepared_statements WHERE from_sql ORDER BY 1),
  ARRAY(SELECT name FROM pg_catalog.pg_cursors WHERE is_holdable ORDER BY 1),
  ARRAY(SELECT pg_listening_channels() ORDER BY 1))";

constexpr std::string_view session_locks_sql =
    "SELECT EXISTS (SELECT FROM pg_catalog.pg_locks WHERE pid = pg_backend_pid() AND "
    "locktype = 'advisory') AS larder_holds_locks";

constexpr std::string_view settings_sql =
    "SELECT name AS larder_setting, current_setting(name, true) FROM unnest($1::text[]) AS name";

/// Asking for one of these is an error, but for a superuser.
bool is_secret(std::string_view setting) {
  return setting.ends_with("_directory") || setting.ends_with("_file") ||
         setting.ends_with("_libraries") || setting.ends_with("_path");
}

}  // namespace

std::uint64_t session_state::read_reported() const {
  std::uint64_t digest = 0;
  for (const char* setting : {"TimeZone", "DateStyle", "IntervalStyle", "client_encoding",
                              "standard_conforming_strings"}) {
    digest = base::hash(line_.reported(setting), digest);
  }
  return digest;
}

bool session_state::parsing_has_changed() {
  const std::uint64_t now = read_reported();
  if (std::exchange(reported_, now) == now) return false;
  has_drifted_ = !may_have_changed_ && last_.digest == first_digest_ && line_.is_idle();
  may_have_changed_ = true;
  return true;
}

void session_state::doubt() {
  may_have_changed_ = may_hold_locks_ = may_be_incomplete_ = true;
}

void session_state::watch(const std::set<std::string>& settings) {
  std::vector<std::string_view> unwatched;
  for (const std::string& name : settings) {
    if (watched_.contains(name) || is_secret(name) || name == "null") continue;
    if (set_locally_.contains(name)) {
      may_be_incomplete_ = true;  // Its own value cannot be read until the transaction ends.
    } else {
      unwatched.emplace_back(name);
    }
  }
  if (unwatched.empty()) return;
  const result found = ask_kept(line_, settings_sql, {array_of(unwatched)});
  for (int row = 0; row < found.rows(); ++row) {
    watched_.emplace(found.text(row), found.text(row, 1));
  }
}

void session_state::follow(const catalog& names) {
  if (names.fingerprint == fingerprint_) return;
  // What ran lately may have been code that only this catalog shows.
  if (std::exchange(has_run_code_, false) && names.code.leave_state) doubt();
  fingerprint_ = names.fingerprint;
  watches_catalog_ = false;
}

void session_state::expect(const wording& words, std::string_view arguments, const catalog& names) {
  follow(names);
  if (line_.is_idle()) set_locally_.clear();
  has_run_code_ = has_run_code_ || words.runs_code();
  // Also before BEGIN, since a value that is read in a transaction may be a local one.
  const bool watches_now = words.runs_code() || line_.is_idle();
  if (names.code.leave_state && watches_now && !watches_catalog_ && !line_.is_aborted()) {
    watch(names.code.settings);
    watches_catalog_ = true;
  }
  if (!words.may_leave_state) set_locally_.insert(words.settings.begin(), words.settings.end());
  if (!words.may_leave_state && !(words.runs_code() && names.code.leave_state)) return;

  may_have_changed_ = true;
  may_hold_locks_ = may_hold_locks_ || words.may_lock || names.code.take_session_locks;
  may_be_incomplete_ = may_be_incomplete_ || words.hides_state;
  if (line_.is_aborted()) return;
  watch(words.settings);
  if (words.setting_arguments.empty()) return;
  const auto given = values_of(arguments);
  for (const std::size_t argument : words.setting_arguments) {
    const std::string_view name = given.at(argument).bytes();
    if (is_setting(name)) {
      watch({base::lower(name)});
    } else {
      may_be_incomplete_ = true;
    }
  }
}

connection_state session_state::current() {
  if (!may_have_changed_ || !line_.is_idle()) return last_;
  std::vector<std::string_view> names;
  names.reserve(watched_.size());
  for (const auto& [name, first_value] : watched_) names.emplace_back(name);
  pipeline commands{line_};
  const std::size_t fixed = commands.kept(state_sql);
  const std::size_t custom = commands.kept(settings_sql, {array_of(names)});
  const std::size_t locks = may_hold_locks_ ? commands.kept(session_locks_sql) : 0;
  commands.run();

  detail::buffer facts;
  for (int column = 0; column < commands[fixed].columns(); ++column) {
    facts.put_text(commands[fixed].text(0, column));
  }
  int row = 0;
  for (const auto& [name, first_value] : watched_) {
    const std::string_view now = commands[custom].text(row++, 1);
    if (now == first_value) continue;
    facts.put_text(name);
    facts.put_text(now);
  }
  may_hold_locks_ = may_hold_locks_ && commands[locks].truth();
  facts.put(value::of_boolean(may_hold_locks_));

  const bool is_lexed_alike = line_.reported("standard_conforming_strings") == "on";
  last_ = {base::sha256({facts.view()})[0],
           is_lexed_alike ? "" : "standard_conforming_strings is off"};
  if (!first_digest_) first_digest_ = last_.digest;
  may_have_changed_ = false;
  return last_;
}

}  // namespace larder::sql::postgresql
