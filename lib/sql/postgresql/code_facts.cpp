#include "sql/postgresql/code_facts.hpp"

#include "sql/lexer.hpp"
#include "sql/postgresql/wording.hpp"

#include <algorithm>

namespace larder::sql::postgresql {
namespace {

bool is_constant(const token& next) {
  return next.kind == token_kind::string || next.kind == token_kind::literal;
}

/// What is between the quotes of a string or a dollar quote.
std::string content_of(const token& constant) {
  if (!constant.text.starts_with('$')) return constant.unquoted();
  const std::size_t quote = constant.text.find('$', 1) + 1;
  return std::string{constant.text.substr(quote, constant.text.size() - 2 * quote)};
}

/// Whether the call that `rest` is in ends with `, true)`, and so sets for one transaction.
bool sets_locally(lexer rest) {
  constexpr int most_tokens = 200;  // or nested calls would take quadratic time
  token previous;
  bool is_local = false;
  for (int depth = 1, taken = 0; taken < most_tokens; ++taken) {
    const token next = rest.next();
    depth += next.is("(") ? 1 : next.is(")") ? -1 : 0;
    if (depth == 0) return is_local;
    is_local = next.is("true") && previous.is(",");
    previous = next;
  }
  return false;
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
  lexer rest_of_it = words;
  for (token next = rest_of_it.next(); next.kind != token_kind::end; next = rest_of_it.next()) {
    if (next.is(";") && lexer{rest_of_it}.next().kind != token_kind::end) return true;
  }
  if (first.is("set")) return !words.next().is("local");
  return base::mentions(start, "set_config") ||
         !first.is_any({"select", "with", "insert", "update", "delete", "merge", "truncate",
                        "create", "alter", "drop", "grant", "revoke", "comment", "lock", "notify",
                        "analyze", "refresh"});
}

class code_reader {
 public:
  enum class place : std::uint8_t { statement, statement_with_arguments, routine };

  code_reader(code_facts& found, place where) : found_{found}, where_{where} {}

  void read(std::string_view code) {
    for (const char* word : {"advisory_lock", "advisory_unlock", "pg_temp", "pg_settings"}) {
      found_.leaves_state = found_.leaves_state || base::mentions(code, word);
    }
    lexer tokens{code, postgresql_rules};
    token previous;
    for (token next = tokens.next(); next.kind != token_kind::end; next = tokens.next()) {
      if (next.is("set_config") || next.text == R"("set_config")") read_call(tokens);
      if (next.is_any({"set", "reset"})) read_name(tokens);
      if (where_ == place::routine) read_routine_word(previous, next, tokens);
      previous = next;
    }
    found_.leaves_state = found_.leaves_state || found_.hides_state;
  }

 private:
  void read_routine_word(const token& previous, const token& word, const lexer& rest) {
    if ((word.is("execute") && runs_unknown_sql(rest)) ||
        (word.is("hold") && previous.is("with"))) {
      found_.hides_state = true;
    }
    const bool starts_statement = previous.kind == token_kind::end || previous.is(";") ||
                                  previous.is_any({"begin", "then", "else", "loop", "atomic"});
    const bool sets =
        word.is("set") && !lexer{rest}.next().is_any({"local", "transaction", "constraints"});
    const bool is_temporary =
        is_constant(word) ? base::mentions(word.text, "create temp")
                          : word.is_any({"temp", "temporary"}) &&
                                previous.is_any({"create", "replace", "local", "global", "into"});
    if (is_temporary ||
        (starts_statement && (sets || word.is_any({"reset", "discard", "prepare", "listen"})))) {
      found_.leaves_state = true;
    }
    if (starts_statement && word.is_any({"commit", "rollback"})) found_.commits = true;
  }

  /// `rest` is what follows the word `set_config`.
  void read_call(lexer rest) {
    if (!rest.next().is("(")) return;
    const lexer arguments = rest;
    const token name = rest.next();
    token next = rest.next();
    if (next.is("::") && rest.next().is("text")) next = rest.next();
    const bool is_given =
        name.kind == token_kind::placeholder && where_ == place::statement_with_arguments;
    const bool is_local = sets_locally(arguments);
    found_.leaves_state = found_.leaves_state || !is_local;
    if (name.kind == token_kind::string && next.is(",")) return add_name(name.unquoted(), is_local);
    if (!is_local && !(is_given && next.is(","))) found_.hides_state = true;
  }

  /// `rest` is what follows the word `SET`.
  void read_name(lexer rest) {
    token part = rest.next();
    const bool is_local = part.is("local");
    if (is_local || part.is("session")) part = rest.next();
    std::string name = part.unquoted();
    while (part.is_name() && rest.next().is(".")) (name += '.') += (part = rest.next()).unquoted();
    add_name(name, is_local);
  }

  void add_name(std::string_view name, bool is_local) {
    if (is_custom_setting(name)) {
      found_.settings.insert(base::lower(name));
    } else if (!is_local && name.find('.') != std::string_view::npos) {
      found_.hides_state = true;  // Such as one in another script.
    }
  }

  code_facts& found_;
  place where_;
};

}  // namespace

bool is_custom_setting(std::string_view name) {
  constexpr std::size_t longest = 127;
  const auto is_plain = [](char letter) {
    const char folded = base::lower(letter);
    return (folded >= 'a' && folded <= 'z') || base::is_digit(letter) || letter == '_' ||
           letter == '.';
  };
  return name.size() <= longest && name.find('.') != std::string_view::npos &&
         std::ranges::all_of(name, is_plain);
}

code_facts code_facts::of_routine(std::string_view body) {
  code_facts found;
  code_reader{found, code_reader::place::routine}.read(body);
  return found;
}

code_facts code_facts::of_statement(const statement& sql) {
  using place = code_reader::place;
  code_facts found;
  code_reader{found, sql.placeholders.empty() ? place::statement : place::statement_with_arguments}
      .read(sql.text);

  // The catalog leaves out temporary functions, so their bodies are read here like a DO's.
  lexer tokens{sql.text, postgresql_rules};
  token next = tokens.next();
  const bool is_block = next.is("do");
  if (!is_block && !(next.is("create") && base::mentions(sql.text, "pg_temp"))) return found;
  for (; next.kind != token_kind::end; next = tokens.next()) {
    if (!is_constant(next)) continue;
    code_reader{found, place::routine}.read(content_of(next));
    if (base::lower(next.text.front()) == 'e') found.hides_state = true;  // It has escapes.
  }
  found.commits = found.commits && is_block;
  return found;
}

}  // namespace larder::sql::postgresql
