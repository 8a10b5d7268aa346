#include "sql/postgresql/routines.hpp"

#include "sql/postgresql/code_facts.hpp"
#include "sql/postgresql/node_tree.hpp"
#include "sql/postgresql/pipeline.hpp"
#include "sql/postgresql/setting_names.hpp"

#include <algorithm>

namespace larder::sql::postgresql {
namespace {

constexpr Oid set_config_function = 2078;

enum column { name, source, is_opaque, is_foreign, is_procedure, runs_unnamed };
constexpr const char* routines_sql = R"(
SELECT proname AS larder_routine, CASE lanname WHEN 'c' THEN '' ELSE
    concat(prosrc, pg_get_function_sqlbody(p.oid)) END,
  lanname = 'c', lanname NOT IN ('sql', 'plpgsql', 'c'), prokind = 'p',
  EXISTS (SELECT FROM pg_depend WHERE refclassid = 'pg_proc'::regclass AND refobjid = p.oid
          AND classid <> 'pg_proc'::regclass)
FROM pg_proc p JOIN pg_language l ON l.oid = prolang
WHERE p.oid >= 16384 AND proname !~ '^larder_' AND lanname <> 'internal'
  AND (lanname <> 'c' OR provolatile = 'v'))";

// These OIDs are current_setting's two, and set_config's.
constexpr const char* trees_with_settings_sql = R"(
SELECT tree AS larder_tree FROM (
  SELECT concat(polqual, polwithcheck) FROM pg_policy
  UNION ALL SELECT ev_action::text FROM pg_rewrite WHERE oid >= 16384) AS trees(tree)
WHERE tree ~ ':funcid (2077|3294|2078) ')";

/// Whether `routine` is in `code` as a whole word. Both are in lower case.
bool names(std::string_view code, std::string_view routine) {
  const auto is_in_word = [&](std::size_t at) {
    return at < code.size() &&
           ((code[at] >= 'a' && code[at] <= 'z') || code[at] == '_' || base::is_digit(code[at]));
  };
  for (std::size_t at = code.find(routine); at != std::string_view::npos;
       at = code.find(routine, at + 1)) {
    if (!is_in_word(at - 1) && !is_in_word(at + routine.size())) return true;
  }
  return false;
}

bool names_any(std::string_view sql, const std::vector<std::string>& routines) {
  const std::string code = routines.empty() ? "" : base::lower(sql);
  return std::ranges::any_of(routines, [&](const std::string& each) { return names(code, each); });
}

struct routine {
  std::string name;
  std::string code;
  bool is_procedure;
  bool runs_unnamed;
};

/// Adds to `reached` each of `others` that calls one of those, directly or not.
void add_callers(std::vector<const routine*>& reached, std::vector<const routine*> others) {
  for (std::size_t i = 0; i < reached.size(); ++i) {
    const std::string_view callee = reached[i]->name;
    std::erase_if(others, [&](const routine* each) {
      const bool calls = names(each->code, callee);
      if (calls) reached.push_back(each);
      return calls;
    });
  }
}

}  // namespace

routines::routines(line& from) {
  pipeline commands{from};
  const std::size_t listed = commands.once(routines_sql);
  const std::size_t trees = commands.once(trees_with_settings_sql);
  commands.run();

  const result& found = commands[listed];
  std::vector<routine> all(static_cast<std::size_t>(found.rows()));
  std::vector<const routine*> hiding;
  std::vector<const routine*> plain;
  std::vector<const routine*> committing;
  std::vector<const routine*> other_procedures;
  int row = 0;
  for (routine& each : all) {
    each = {base::lower(found.text(row, name)), base::lower(found.text(row, source)),
            found.truth(row, is_procedure), found.truth(row, runs_unnamed)};
    code_facts facts = code_facts::of_routine(found.text(row, source));
    const bool hides = facts.hides_state || found.truth(row, is_foreign);
    (hides ? hiding : plain).push_back(&each);
    if (each.is_procedure) (facts.commits ? committing : other_procedures).push_back(&each);
    leave_state = leave_state || hides || facts.leaves_state || found.truth(row, is_opaque);
    take_session_locks = take_session_locks || base::mentions(each.code, "advisory_lock");
    settings.merge(facts.settings);
    ++row;
  }
  add_callers(hiding, std::move(plain));
  add_callers(committing, std::move(other_procedures));
  for (const routine* each : hiding) hiding_.push_back(each->name);
  for (const routine* each : committing) committing_.push_back(each->name);

  tree_contents mentioned;
  for (row = 0; row < commands[trees].rows(); ++row) mentioned.add(commands[trees].text(row));
  for (const std::string& text : mentioned.texts) {
    if (is_custom_setting(text)) settings.insert(base::lower(text));
  }
  hide_state_unnamed_ = mentioned.functions.contains(set_config_function) ||
                        std::ranges::any_of(hiding, &routine::runs_unnamed);
  leave_state = leave_state || hide_state_unnamed_;
}

bool routines::may_hide_state(std::string_view sql) const {
  return hide_state_unnamed_ || names_any(sql, hiding_);
}

bool routines::may_commit(std::string_view sql) const {
  return names_any(sql, committing_);
}

}  // namespace larder::sql::postgresql
