#include "sql/postgresql/routines.hpp"

#include "base/hash.hpp"
#include "sql/postgresql/code_facts.hpp"
#include "sql/postgresql/pipeline.hpp"

#include <algorithm>

namespace larder::sql::postgresql {
namespace {

// A volatile function in C may do anything, but those of two common extensions only compute.
enum column { name, source, language, library, is_procedure, runs_unnamed, runs_on_ddl };
constexpr const char* routines_sql = R"(
SELECT proname AS larder_routine,
  CASE lanname WHEN 'c' THEN '' ELSE concat(prosrc, pg_get_function_sqlbody(p.oid)) END,
  lanname, probin, prokind = 'p',
  lanname <> 'c' AND EXISTS (
    SELECT FROM pg_depend WHERE refclassid = 'pg_proc'::regclass AND refobjid = p.oid
    AND classid NOT IN ('pg_proc'::regclass, 'pg_event_trigger'::regclass)),
  p.oid IN (SELECT evtfoid FROM pg_event_trigger)
FROM pg_proc p JOIN pg_language l ON l.oid = prolang
WHERE p.oid >= 16384 AND proname !~ '^larder_' AND lanname <> 'internal'
  AND (lanname <> 'c' OR (provolatile = 'v' AND probin !~ '/(pgcrypto|uuid-ossp)$'))
ORDER BY p.oid)";

// The OID is set_config's.
constexpr const char* expression_sets_sql = R"(
SELECT EXISTS (SELECT FROM (
  SELECT concat(polqual, polwithcheck) FROM pg_policy
  UNION ALL SELECT adbin::text FROM pg_attrdef
  UNION ALL SELECT ev_action::text FROM pg_rewrite WHERE oid >= 16384) AS trees(tree)
WHERE tree ~ ':funcid 2078 ') AS larder_sets)";

/// Whether `word` is in `code` as a whole word. Both are in lower case.
bool has_word(std::string_view code, std::string_view word) {
  const auto is_in_word = [&](std::size_t at) {
    return at < code.size() &&
           ((code[at] >= 'a' && code[at] <= 'z') || code[at] == '_' || base::is_digit(code[at]));
  };
  for (std::size_t at = code.find(word); at != std::string_view::npos;
       at = code.find(word, at + 1)) {
    if (!is_in_word(at - 1) && !is_in_word(at + word.size())) return true;
  }
  return false;
}

struct routine {
  std::string name;
  std::string code;
  code_facts facts;
  bool is_procedure;
  bool runs_unnamed;
  bool runs_on_ddl;
};

routine routine_in(const result& found, int row) {
  code_facts facts = code_facts::of_routine(found.text(row, source));
  const bool is_readable = base::is_one_of(found.text(row, language), {"sql", "plpgsql"});
  const bool is_c = found.text(row, language) == "c";
  facts.hides_state =
      facts.hides_state || !(is_readable || is_c) || found.text(row, library).ends_with("/dblink");
  facts.leaves_state = facts.leaves_state || !is_readable;
  return {base::lower(found.text(row, name)),
          base::lower(found.text(row, source)),
          std::move(facts),
          found.truth(row, is_procedure),
          found.truth(row, runs_unnamed),
          found.truth(row, runs_on_ddl)};
}

/// Those with the `effect`, and all that call one of them.
reach reach_of(const std::vector<routine>& all, bool code_facts::*effect) {
  std::vector<const routine*> reached;
  std::vector<const routine*> others;
  for (const routine& each : all) (each.facts.*effect ? reached : others).push_back(&each);
  reach found;
  for (std::size_t i = 0; i < reached.size(); ++i) {
    const routine& callee = *reached[i];
    found.words.push_back(callee.name);
    found.needs_no_word = found.needs_no_word || callee.runs_unnamed;
    if (callee.runs_on_ddl) found.words.insert(found.words.end(), {"create", "alter", "drop"});
    std::erase_if(others, [&](const routine* each) {
      const bool calls = has_word(each->code, callee.name);
      if (calls) reached.push_back(each);
      return calls;
    });
  }
  return found;
}

}  // namespace

bool reach::covers(std::string_view sql) const {
  if (needs_no_word || words.empty()) return needs_no_word;
  const std::string code = base::lower(sql);
  return std::ranges::any_of(words, [&](const std::string& each) { return has_word(code, each); });
}

routines::routines(line& from) {
  pipeline commands{from};
  const std::size_t listed = commands.once(routines_sql);
  const std::size_t expression_sets = commands.once(expression_sets_sql);
  commands.run();

  std::vector<routine> all;
  for (int row = 0; row < commands[listed].rows(); ++row) {
    const routine& each = all.emplace_back(routine_in(commands[listed], row));
    settings.insert(each.facts.settings.begin(), each.facts.settings.end());
    take_session_locks = take_session_locks || base::mentions(each.code, "advisory_lock");
    if (each.facts.leaves_state) digest = base::hash(each.code, digest);
  }
  leave_state = reach_of(all, &code_facts::leaves_state);
  hide_state = reach_of(all, &code_facts::hides_state);
  if (commands[expression_sets].truth())
    leave_state.needs_no_word = hide_state.needs_no_word = true;
  for (const reach* each : {&leave_state, &hide_state}) {
    for (const std::string& word : each->words) digest = base::hash(word, digest);
    if (each->needs_no_word) ++digest;
  }

  std::erase_if(all, [](const routine& each) { return !each.is_procedure; });
  commit = reach_of(all, &code_facts::commits);
}

}  // namespace larder::sql::postgresql
