#include "sql/postgresql/wording.hpp"

#include <larder/errors.hpp>

#include "sql/lexer.hpp"
#include "sql/postgresql/code_facts.hpp"
#include "sql/postgresql/routines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace larder::sql::postgresql {
namespace {

constexpr std::size_t most_parameters = 65535;

/// Takes the next run of letters and digits from `rest`.
std::string_view next_run(std::string_view& rest) {
  const auto is_in_run = [](char letter) {
    const char folded = base::lower(letter);
    return (folded >= 'a' && folded <= 'z') || base::is_digit(letter) || letter == '_';
  };
  const auto* const start = std::ranges::find_if(rest, is_in_run);
  const auto* const end = std::find_if_not(start, rest.end(), is_in_run);
  rest = {end, rest.end()};
  return {start, end};
}

bool has_moving_time(const token& constant) {
  // An escape could spell one.
  if (constant.kind == token_kind::literal && base::mentions(constant.text, "\\")) return true;
  for (std::string_view rest = constant.text; !rest.empty();) {
    const std::string_view word = next_run(rest);
    const auto same = [&](std::string_view time) { return base::same_word(word, time); };
    if (std::ranges::any_of(moving_times, same)) return true;
  }
  return false;
}

handling handling_of(const statement& sql, const token& first, const token& second) {
  if (first.is_any({"commit", "end"}) && !second.is("prepared")) return handling::commit;
  // A prepared transaction keeps its locks, and so the fence, until it is resolved.
  if (first.is("prepare") && second.is("transaction")) return handling::commit;
  if (sql.action == verb::transaction) return handling::control;
  const bool writes_nothing =
      first.is_any({"set", "reset", "show", "discard", "lock", "listen", "unlisten", "prepare",
                    "deallocate", "close", "vacuum", "analyze", "analyse", "checkpoint", "load"});
  return writes_nothing ? handling::as_typed : handling::may_write;
}

/// Follows the tokens, and writes the text with the server's placeholders.
class renumbering {
 public:
  renumbering(const statement& sql, wording& out) : sql_{sql}, out_{out} {}

  void replace(const token& before, lexer after, bool names_setting) {
    if (done_ == sql_.placeholders.size()) return;  // They are a routine's own.
    const placeholder& place = sql_.placeholders[done_++];
    if (names_setting) out_.setting_arguments.push_back(place.argument);
    const bool starts_operand =
        before.is("(") || before.is(",") ||
        before.is_any({"select", "where", "and", "or", "not", "when", "on", "having"});
    const bool is_null_test = starts_operand && tests_for_null(after);
    const auto [known, is_new] =
        numbers_.try_emplace(2 * place.argument + (is_null_test ? 1 : 0), out_.slots.size() + 1);
    if (is_new) out_.slots.push_back({place.argument, is_null_test});
    out_.text.append(sql_.text, copied_, place.offset - copied_);
    // The spaces keep `LIMIT?` from becoming one word.
    out_.text += fmt::format(" ${}{} ", known->second, is_null_test ? "::text" : "");
    copied_ = place.offset + place.size;
  }

  void finish() { out_.text.append(sql_.text, copied_); }

 private:
  static bool tests_for_null(lexer& after) {
    if (!after.next().is("is")) return false;
    const token next = after.next();
    return next.is("null") || (next.is("not") && after.next().is("null"));
  }

  const statement& sql_;
  wording& out_;
  std::unordered_map<std::size_t, std::size_t> numbers_;
  std::size_t done_ = 0;
  std::size_t copied_ = 0;
};

}  // namespace

wording::wording(const statement& sql, const routines& code) {
  lexer tokens{sql.text, postgresql_rules};
  const token first = tokens.next();
  const token second = lexer{tokens}.next();
  renumbering parameters{sql, *this};
  bool selects_into = false;
  bool names_setting = false;
  token previous = first;
  for (token next = tokens.next(); next.kind != token_kind::end; next = tokens.next()) {
    if (next.kind == token_kind::placeholder) parameters.replace(previous, tokens, names_setting);
    names_setting = next.is("(") && previous.is("set_config");
    if (next.kind == token_kind::string || next.kind == token_kind::literal) {
      names_moving_time = names_moving_time || has_moving_time(next);
    }
    if (first.is("copy") && previous.is_any({"from", "to"}) && next.is_any({"stdin", "stdout"})) {
      throw usage_error{"larder cannot carry COPY's data; use INSERT and SELECT, or psql's \\copy"};
    }
    selects_into = selects_into || (next.is("into") && !previous.is_any({"insert", "merge"}));
    previous = next;
  }
  parameters.finish();
  if (slots.size() > most_parameters) {
    throw usage_error{fmt::format("the statement has {} parameters, but PostgreSQL takes {}",
                                  slots.size(), most_parameters)};
  }

  const bool is_plain = sql.action == verb::query || sql.action == verb::change;
  const bool is_local = first.is("set") && second.is_any({"local", "transaction", "constraints"});
  const bool sets = base::mentions(sql.text, "set_config");
  run_as = handling_of(sql, first, second);
  may_define =
      (run_as == handling::may_write && !is_plain &&
       !first.is_any({"truncate", "call", "execute", "fetch", "move", "notify", "copy"})) ||
      (is_plain && selects_into);
  may_lock = base::mentions(sql.text, "advisory_lock");
  changes_names = may_define || ((sets || !is_plain) && base::mentions(sql.text, "search_path"));
  drops_statements = first.is_any({"deallocate", "discard"}) && previous.is("all");
  resets_all = first.is_any({"reset", "discard"}) && previous.is("all");

  code_facts facts = code_facts::of_statement(sql);
  const bool may_call = runs_code() || first.is("prepare");
  // `UPDATE t SET address.city = ...` sets nothing.
  if (sets || !is_plain) settings = std::move(facts.settings);
  hides_state =
      (facts.hides_state && (sets || !is_plain)) || (may_call && code.hide_state.covers(sql.text));
  may_leave_state = hides_state || may_define || facts.leaves_state ||
                    (sql.action == verb::other && !is_local &&
                     !first.is_any({"show", "lock", "call", "notify", "fetch", "move"})) ||
                    (may_call && code.leave_state.covers(sql.text));
  may_commit = facts.commits || (first.is_any({"call", "do"}) && code.commit.covers(sql.text));
}

}  // namespace larder::sql::postgresql
