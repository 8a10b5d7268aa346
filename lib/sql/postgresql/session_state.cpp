#include "sql/postgresql/session_state.hpp"

#include "base/hash.hpp"
#include "sql/postgresql/code_facts.hpp"
#include "sql/postgresql/pipeline.hpp"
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
  may_have_changed_ = may_hold_locks_ = hides_ = true;
}

void session_state::follow(const catalog& names) {
  if (routines_digest_ == names.code.digest) return;
  // What ran lately may have been code that only this catalog shows.
  if (std::exchange(has_run_code_, false)) doubt();
  routines_digest_ = names.code.digest;
}

void session_state::expect(const wording& words, std::string_view arguments, const catalog& names) {
  follow(names);
  has_run_code_ = has_run_code_ || words.runs_code();
  if (words.may_leave_state) {
    may_have_changed_ = true;
    may_hold_locks_ = may_hold_locks_ || words.may_lock || names.code.take_session_locks;
    hides_ = hides_ || words.hides_state;
  }
  if (line_.is_aborted()) return;
  if (line_.is_idle()) settings_.end_transaction();
  // Also before BEGIN, since a value that is read in a transaction may be a local one.
  if (line_.is_idle() || words.may_leave_state) settings_.watch(names.code.settings);

  setting_watch::names named = words.settings;
  for (const std::size_t argument : words.setting_arguments) {
    const std::string_view name = values_of(arguments).at(argument).bytes();
    if (is_custom_setting(name)) {
      named.insert(base::lower(name));
    } else if (words.may_leave_state && name.find('.') != std::string_view::npos) {
      hides_ = true;
    }
  }
  words.may_leave_state ? settings_.watch(named) : settings_.note_local(named);
}

connection_state session_state::current() {
  if (!may_have_changed_ || !line_.is_idle()) return last_;
  pipeline commands{line_};
  const std::size_t fixed = commands.kept(state_sql);
  const std::size_t settings = settings_.ask(commands);
  const std::size_t locks = may_hold_locks_ ? commands.kept(session_locks_sql) : 0;
  commands.run();

  detail::buffer facts;
  for (int column = 0; column < commands[fixed].columns(); ++column) {
    facts.put_text(commands[fixed].text(0, column));
  }
  settings_.put_changes(commands[settings], facts);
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
