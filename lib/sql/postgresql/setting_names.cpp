#include "sql/postgresql/setting_names.hpp"

#include "sql/lexer.hpp"
#include "sql/postgresql/wording.hpp"

#include <algorithm>

namespace larder::sql::postgresql {
namespace {

constexpr std::size_t longest_setting = 127;

bool is_in_setting(char letter) {
  const char folded = base::lower(letter);
  return (folded >= 'a' && folded <= 'z') || base::is_digit(letter) || letter == '_' ||
         letter == '.';
}

bool is_constant(const token& next) {
  return next.kind == token_kind::string || next.kind == token_kind::literal;
}

/// What is between the quotes of a string or a dollar quote.
std::string content_of(const token& constant) {
  if (!constant.text.starts_with('$')) return constant.unquoted();
  const std::size_t quote = constant.text.find('$', 1) + 1;
  return std::string{constant.text.substr(quote, constant.text.size() - 2 * quote)};
}

/// `rest` is what follows the word `set_config`.
bool call_hides_name(lexer rest, bool has_arguments) {
  if (!rest.next().is("(")) return false;
  const token name = rest.next();
  token next = rest.next();
  if (next.is("::") && rest.next().is("text")) next = rest.next();
  const bool is_known = name.kind == token_kind::string
                            ? is_setting(name.unquoted())
                            : name.kind == token_kind::placeholder && has_arguments;
  if (is_known && next.is(",")) return false;

  // One that ends with `, true)` lasts only for the transaction. Brackets are followed only so far,
  // which keeps nested calls from taking quadratic time.
  constexpr int most_tokens = 200;
  token previous = name;
  bool is_local = false;
  int depth = name.is("(") ? 2 : 1;
  for (int taken = 0; taken < most_tokens; ++taken, next = rest.next()) {
    depth += next.is("(") ? 1 : next.is(")") ? -1 : 0;
    if (depth == 0) return !is_local;
    is_local = next.is("true") && previous.is(",");
    previous = next;
  }
  return true;
}

/// `rest` is what follows the word `SET`. A custom name may have quotes, or letters of any script.
bool command_hides_name(lexer rest) {
  token part = rest.next();
  if (part.is("session")) part = rest.next();
  std::string name{part.text};
  while (part.is_name() && rest.next().is(".")) (name += '.') += (part = rest.next()).text;
  return name.find('.') != std::string::npos && !is_setting(name);
}

/// `rest` is what follows the word `EXECUTE`. SQL that starts as a plain statement is taken for
/// one.
bool runs_unknown_sql(lexer rest) {
  token text = rest.next();
  if (text.is_any({"function", "procedure", "on"})) return false;  // Of a trigger, or a grant.
  while (text.is("format") || text.is("(")) text = rest.next();
  if (!is_constant(text)) return true;
  const std::string start = content_of(text);
  lexer words{start, postgresql_rules};
  const token first = words.next();
  if (first.is("set")) return !words.next().is("local");
  return base::mentions(start, "set_config") ||
         !first.is_any({"select", "with", "insert", "update", "delete", "merge", "truncate",
                        "create", "alter", "drop", "grant", "revoke", "comment", "lock", "notify",
                        "analyze", "refresh"});
}

enum class place : std::uint8_t { statement, statement_with_arguments, routine };

bool hides_state_in(std::string_view code, place where) {
  lexer tokens{code, postgresql_rules};
  for (token next = tokens.next(); next.kind != token_kind::end; next = tokens.next()) {
    const bool is_call = next.is("set_config") || next.text == R"("set_config")";
    if ((is_call && call_hides_name(tokens, where == place::statement_with_arguments)) ||
        (next.is("set") && command_hides_name(tokens)) ||
        (next.is("execute") && where == place::routine && runs_unknown_sql(tokens))) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool is_setting(std::string_view name) {
  return !name.empty() && name.size() <= longest_setting && !base::is_digit(name.front()) &&
         std::ranges::all_of(name, is_in_setting);
}

bool is_custom_setting(std::string_view name) {
  return is_setting(name) && name.find('.') != std::string_view::npos;
}

std::string_view next_run(std::string_view& rest) {
  const auto* const start = std::ranges::find_if(rest, is_in_setting);
  const auto* const end = std::find_if_not(start, rest.end(), is_in_setting);
  rest = {end, rest.end()};
  return {start, end};
}

void add_settings_named_in(std::string_view code, std::set<std::string>& settings) {
  std::string_view previous;
  while (!code.empty()) {
    const std::string_view word = next_run(code);
    const bool follows_set = base::is_one_of(previous, {"set", "session", "reset"}) ||
                             base::mentions(previous, "set_config") ||
                             base::mentions(previous, "current_setting");
    if (follows_set && is_setting(word)) settings.insert(base::lower(word));
    previous = word;
  }
}

bool may_hide_state(std::string_view code) {
  return hides_state_in(code, place::routine);
}

bool may_hide_state(const statement& sql) {
  lexer tokens{sql.text, postgresql_rules};
  token next = tokens.next();
  // The catalog leaves out temporary functions, so their bodies are read here like a DO's.
  const bool has_code = next.is("do") || (next.is("create") && base::mentions(sql.text, "pg_temp"));
  for (; has_code && next.kind != token_kind::end; next = tokens.next()) {
    if (is_constant(next) && (next.text.starts_with('E') || next.text.starts_with('e') ||
                              may_hide_state(content_of(next)))) {
      return true;
    }
  }
  return hides_state_in(
      sql.text, sql.placeholders.empty() ? place::statement : place::statement_with_arguments);
}

}  // namespace larder::sql::postgresql
