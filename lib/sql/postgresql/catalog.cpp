#include "sql/postgresql/catalog.hpp"

#include "base/scope_exit.hpp"
#include "sql/postgresql/fingerprint.hpp"
#include "sql/postgresql/node_tree.hpp"
#include "sql/postgresql/pipeline.hpp"
#include "sql/postgresql/setting_names.hpp"

namespace larder::sql::postgresql {
namespace {

constexpr Oid set_config_function = 2078;

// The categories are: boolean, number, string, other, bits, address, shape, enum, interval,
// internal.
constexpr const char* types_sql = R"(
SELECT t.oid AS larder_type, t.typname,
  coalesce(e.typcategory, t.typcategory) NOT IN ('B', 'N', 'S', 'U', 'V', 'I', 'G', 'E', 'T', 'Z', 'X')
FROM pg_type t LEFT JOIN pg_type e ON e.oid = t.typelem AND t.typcategory = 'A')";

constexpr const char* stateful_functions_sql = R"(
WITH code AS (
  SELECT concat(prosrc, pg_get_function_sqlbody(oid)) AS source,
    provolatile = 'v' AND prolang = (SELECT oid FROM pg_language WHERE lanname = 'c') AS opaque,
    prolang NOT IN (SELECT oid FROM pg_language WHERE lanname IN ('sql', 'plpgsql', 'c', 'internal'))
      AS foreign_language
  FROM pg_proc WHERE oid >= 16384 AND proname !~ '^larder_')
SELECT source AS larder_source, opaque OR source ~* ('set_config|advisory_lock|\mtemp(orary)?\M|pg_temp'
  || '|(^|[;''$]|\m(begin|then|else|loop))\s*(set|reset|discard|prepare|listen|open)\M'),
  foreign_language
FROM code WHERE opaque OR foreign_language
  OR source ~* 'set|advisory|temp|discard|prepare|listen|open|execute')";

// These OIDs are current_setting's two, and set_config's.
constexpr const char* trees_with_settings_sql = R"(
SELECT tree AS larder_tree FROM (
  SELECT concat(polqual, polwithcheck) FROM pg_policy
  UNION ALL SELECT ev_action::text FROM pg_rewrite WHERE oid >= 16384) AS trees(tree)
WHERE tree ~ ':funcid (2077|3294|2078) ')";

}  // namespace

catalog::catalog(line& from, const options& user) {
  const base::scope_exit end{[&] { from.roll_back(); }};
  pipeline commands{from};
  commands.once("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
  const std::size_t print = commands.kept(fingerprint_sql);
  const std::size_t homes = commands.kept(home_sql);
  const std::size_t type_list = commands.once(types_sql);
  const std::size_t code = commands.once(stateful_functions_sql);
  const std::size_t trees = commands.once(trees_with_settings_sql);
  commands.run();
  relations = read_relations(from, user);

  fingerprint = commands[print].text();
  if (commands[homes].rows() > 0) home = commands[homes].text();
  const result& all_types = commands[type_list];
  for (int row = 0; row < all_types.rows(); ++row) {
    types_[all_types.number(row)] = {std::string{all_types.text(row, 1)}, all_types.truth(row, 2)};
  }
  for (int row = 0; row < commands[code].rows(); ++row) {
    const std::string_view source = commands[code].text(row);
    has_stateful_code = has_stateful_code || commands[code].truth(row, 1);
    takes_session_locks = takes_session_locks || base::mentions(source, "advisory_lock");
    hides_state = hides_state || commands[code].truth(row, 2) || may_hide_state(source);
    add_settings_named_in(source, settings);
  }
  tree_contents mentioned;
  for (int row = 0; row < commands[trees].rows(); ++row) mentioned.add(commands[trees].text(row));
  hides_state = hides_state || mentioned.functions.contains(set_config_function);
  has_stateful_code = has_stateful_code || hides_state;
  for (const std::string& text : mentioned.texts) {
    if (is_custom_setting(text)) settings.insert(base::lower(text));
  }
}

const relation* catalog::find(Oid id) const {
  const auto found = relations.find(id);
  return found != relations.end() ? &found->second : nullptr;
}

std::string_view catalog::type_name(Oid type) const {
  const auto found = types_.find(type);
  return found != types_.end() ? std::string_view{found->second.name} : "";
}

bool catalog::may_hold_time(Oid type) const {
  const auto found = types_.find(type);
  return found == types_.end() || found->second.may_hold_time;
}

}  // namespace larder::sql::postgresql
