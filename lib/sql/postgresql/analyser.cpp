#include "sql/postgresql/analyser.hpp"

#include "base/scope_exit.hpp"
#include "sql/lexer.hpp"
#include "sql/postgresql/node_tree.hpp"
#include "sql/postgresql/pipeline.hpp"
#include "sql/postgresql/purity.hpp"
#include "sql/postgresql/types.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace larder::sql::postgresql {
namespace {

// Not through the view pg_locks, which would then be on the list.
constexpr std::string_view locks_sql = R"(
SELECT relation AS larder_relation, bool_or(mode NOT IN ('AccessShareLock', 'RowShareLock')),
  row_security_active(relation)
FROM pg_catalog.pg_lock_status() WHERE pid = pg_backend_pid() AND locktype = 'relation'
GROUP BY relation ORDER BY relation)";

// Each table that foreign keys' actions may reach, if $2, and whether it has a user's trigger.
constexpr std::string_view reached_sql = R"(
WITH RECURSIVE reached(id) AS (
  SELECT unnest($1::oid[])
  UNION SELECT conrelid FROM pg_catalog.pg_constraint JOIN reached ON confrelid = id
  WHERE $2::bool AND (confdeltype IN ('c', 'n', 'd') OR confupdtype IN ('c', 'n', 'd')))
SELECT id AS larder_relation, EXISTS (SELECT FROM pg_catalog.pg_trigger WHERE tgrelid = id
  AND NOT tgisinternal AND tgname NOT IN ('larder_row', 'larder_statement'))
FROM reached)";

constexpr std::string_view type_names_sql = R"(
SELECT format_type(id, -1) AS larder_type
FROM unnest($1::oid[]) WITH ORDINALITY AS given(id, place) ORDER BY place)";

// Behind a view, the policies that apply are those of its owner.
constexpr std::string_view trees_sql = R"(
SELECT prosqlbody::text AS larder_tree FROM pg_catalog.pg_proc
WHERE proname = 'larder_parsed' AND pronamespace = pg_my_temp_schema()
UNION ALL SELECT ev_action::text FROM pg_catalog.pg_rewrite
WHERE ev_class = ANY ($1::oid[]) AND ev_type = '1'
UNION ALL SELECT polqual::text FROM pg_catalog.pg_policy JOIN pg_catalog.pg_class c ON c.oid = polrelid
WHERE polrelid = ANY ($1::oid[]) AND polcmd IN ('r', '*') AND (row_security_active(polrelid) OR
  (relrowsecurity AND EXISTS (SELECT FROM pg_catalog.pg_class WHERE oid = ANY ($1::oid[]) AND relkind = 'v'))))";

// As trees: the functions of users' operators, and the checks of domains and of their bases.
constexpr std::string_view further_trees_sql = R"(
WITH RECURSIVE domains(id) AS (
  SELECT unnest($2::oid[])
  UNION SELECT typbasetype FROM pg_catalog.pg_type JOIN domains ON oid = id WHERE typtype = 'd')
SELECT concat(':funcid ', oprcode::oid) AS larder_tree FROM pg_catalog.pg_operator
WHERE oid = ANY ($1::oid[]) AND oid >= 16384
UNION ALL SELECT conbin::text FROM pg_catalog.pg_constraint JOIN domains ON contypid = id)";

/// The statement with a typed NULL for each parameter, since a function can have only 100.
std::string without_parameters(std::string_view text, const result& type_names) {
  std::string out;
  const char* copied = text.data();
  lexer source{text, postgresql_rules};
  for (token next = source.next(); next.kind != token_kind::end; next = source.next()) {
    const int number = base::parse<int>(next.text.substr(1)).value_or(0);
    if (next.kind != token_kind::placeholder || number < 1 || number > type_names.rows()) continue;
    out.append(copied, next.text.data());
    out += fmt::format("(NULL::{})", type_names.text(number - 1));
    copied = next.text.data() + next.text.size();
  }
  return out.append(copied, text.data() + text.size());
}

class analysis {
 public:
  analysis(line& on, sampler& schema, const statement& sql, const wording& words)
      : line_{on}, schema_{schema}, names_{schema.known_catalog()}, sql_{sql}, words_{words} {}

  plan run(std::uint64_t state, std::span<const Oid> parameter_types) {
    const base::scope_exit undo{[&] { line_.roll_back(); }};
    pipeline commands{line_};
    commands.once("BEGIN");
    commands.prepare("", words_.text, parameter_types);
    const std::size_t locks = commands.kept(locks_sql);
    const std::size_t type_names = commands.kept(type_names_sql, {array_of(parameter_types)});
    commands.run();

    found_.writes = sql_.action == verb::change || words_.may_define;
    take_relations(commands[locks]);
    if (found_.writes) {
      follow_writes();
      return std::move(found_);
    }
    if (read_trees(commands[type_names])) judge_trees(parameter_types);
    if (found_.bypass.empty()) find_restrictions(parameter_types);

    std::ranges::copy_if(trees_.functions, std::back_inserter(used_),
                         [](Oid id) { return id >= first_user_oid; });
    if (found_.bypass.empty()) schema_.note_use(state, used_);
    return std::move(found_);
  }

 private:
  void refuse(std::string_view why) {
    if (found_.bypass.empty()) found_.bypass = why;
  }

  void take_relations(const result& locks) {
    for (int row = 0; row < locks.rows(); ++row) used_.push_back(locks.number(row));
    const auto is_new = [&](Oid id) { return id >= first_user_oid && names_->find(id) == nullptr; };
    if (auto fresh = std::ranges::any_of(used_, is_new) ? schema_.fresh_catalog() : nullptr) {
      names_ = std::move(fresh);
    }
    for (int row = 0; row < locks.rows(); ++row) {
      const bool is_written = locks.truth(row, 1);
      found_.writes = found_.writes || is_written;
      has_policy_ = has_policy_ || locks.truth(row, 2);
      const relation* locked = names_->find(locks.number(row));
      if (locked == nullptr) {
        refuse(locks.number(row) < first_user_oid ? "it reads the server's catalog"
                                                  : "it reads a temporary table");
        continue;
      }
      refuse(locked->bypass);
      auto& tables = is_written ? found_.written : found_.reads;
      if (is_written) written_.push_back(locks.number(row));
      add_table(tables, *locked);
    }
  }

  static void add_table(std::vector<std::shared_ptr<const table_info>>& tables,
                        const relation& found) {
    if (!found.own.is_view && std::ranges::find(tables, found.family) == tables.end()) {
      tables.push_back(found.family);
    }
  }

  /// Only for explaining: what is bumped comes from the triggers, as the statement runs.
  void follow_writes() {
    const bool may_cascade =
        base::mentions(sql_.text, "update") || base::mentions(sql_.text, "delete");
    const result reached =
        ask_kept(line_, reached_sql, {array_of(written_), may_cascade ? "t" : "f"});
    for (int row = 0; row < reached.rows(); ++row) {
      if (const relation* table = names_->find(reached.number(row)))
        add_table(found_.written, *table);
      found_.may_write_more = found_.may_write_more || reached.truth(row, 1);
    }
  }

  /// The server shows a parse tree only of what it stores, so the statement becomes a function.
  bool read_trees(const result& type_names) {
    pipeline commands{line_};
    commands.once("ROLLBACK");
    commands.once("BEGIN READ WRITE");
    commands.once(
        fmt::format("CREATE FUNCTION pg_temp.larder_parsed() RETURNS void LANGUAGE sql BEGIN "
                    "ATOMIC {}\n; END",
                    without_parameters(words_.text, type_names)));
    const std::size_t trees = commands.kept(trees_sql, {array_of(used_)});
    if (const result* failure = commands.try_run()) {
      // A lost connection, a cancel or a timeout says nothing lasting about the statement.
      if (!base::is_one_of(failure->sqlstate().substr(0, 2), {"42", "0A", "25", "P0"}))
        failure->raise();
      refuse(failure->sqlstate() == "42501"
                 ? "its functions cannot be checked; grant the role TEMPORARY on the database"
                 : "the server would not show which functions it calls");
      return false;
    }
    for (int row = 0; row < commands[trees].rows(); ++row) trees_.add(commands[trees].text(row));
    const bool has_own_operators =
        trees_.operators.lower_bound(first_user_oid) != trees_.operators.end();
    if (!has_own_operators && trees_.domains.empty()) return true;
    const result further =
        ask_kept(line_, further_trees_sql, {array_of(trees_.operators), array_of(trees_.domains)});
    for (int row = 0; row < further.rows(); ++row) trees_.add(further.text(row));
    return true;
  }

  void judge_trees(std::span<const Oid> parameter_types) {
    const purity verdict = judge_functions(line_, trees_.functions);
    found_.only_reads = verdict.only_read;
    refuse(verdict.bypass);
    refuse(trees_.unstable);
    if (trees_.constant_types.contains(types::regclass) ||
        trees_.parsed_types.contains(types::regclass)) {
      refuse("it reads the server's catalog");
    }
    const auto holds_time = [&](Oid type) { return names_->may_hold_time(type); };
    if (std::ranges::any_of(trees_.parsed_types, holds_time)) {
      refuse("it casts text to a time, and the text may be 'now'");
    }
    if (words_.names_moving_time && std::ranges::any_of(trees_.constant_types, holds_time)) {
      refuse("it reads the clock");
    }
    if (std::ranges::any_of(parameter_types, holds_time)) {
      found_.unstable_words.assign(moving_times.begin(), moving_times.end());
    }
  }

  void find_restrictions(std::span<const Oid> parameter_types) {
    // A policy may read other rows, and writers name counters in the server's encoding.
    if (used_.size() != 1 || found_.reads.empty() || has_policy_ ||
        line_.reported("client_encoding") != line_.reported("server_encoding")) {
      return;
    }
    auto select = as_plain_select(sql_, postgresql_rules);
    if (!select || select->table != names_->find(used_.front())->own.bare_name()) return;
    found_.restrictions = std::move(select->restrictions);
    std::erase_if(found_.restrictions,
                  [&](const restriction& each) { return !keeps_spelling(each, parameter_types); });
    // Without quotes these are values, even where a column has the name.
    std::erase_if(found_.restrictions, [](const restriction& each) {
      return each.column.starts_with("current_") ||
             base::is_one_of(each.column, {"user", "session_user", "system_user"});
    });
  }

  /// False if another use of a parameter gave it a type that pads or rounds, such as `char(5)`.
  [[nodiscard]] bool keeps_spelling(const restriction& test,
                                    std::span<const Oid> parameter_types) const {
    const auto* argument = std::get_if<restriction::argument>(&test.operand);
    const table_info& table = *found_.reads.front();
    const auto column = table.find_column(test.column);
    for (std::size_t i = 0; argument != nullptr && column && i < parameter_types.size(); ++i) {
      const Oid type = parameter_types[i];
      if (words_.slots[i].argument == argument->number && !types::is_integer(type) &&
          type != types::text && type != types::varchar &&
          names_->type_name(type) != table.columns[*column].declared_type) {
        return false;
      }
    }
    return true;
  }

  line& line_;
  sampler& schema_;
  std::shared_ptr<const catalog> names_;
  const statement& sql_;
  const wording& words_;
  plan found_;
  std::vector<Oid> used_;
  std::vector<Oid> written_;
  bool has_policy_ = false;
  tree_contents trees_;
};

}  // namespace

plan analyse(line& on, sampler& schema, std::uint64_t state, const statement& sql,
             const wording& words, std::span<const Oid> parameter_types) {
  return analysis{on, schema, sql, words}.run(state, parameter_types);
}

}  // namespace larder::sql::postgresql
