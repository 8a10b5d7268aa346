// Tokens, statements and placeholders, in both dialects.

#include "sql/lexer.hpp"

#include <larder/errors.hpp>

#include "sql/plain_select.hpp"
#include "sql/statement.hpp"
#include "support/transcript.hpp"

#include <fmt/format.h>
#include <catch2/catch.hpp>

namespace lexing {

using namespace larder::sql;

constexpr dialect sqlite{.sqlite_tokens = true};
constexpr dialect postgresql{.postgresql_tokens = true, .quotes_keep_case = true};

/// The tokens with a bar between them, and each placeholder in braces.
std::string tokens_of(std::string_view text, const dialect& rules) {
  std::vector<std::string> all;
  lexer source{text, rules};
  for (token next = source.next(); next.kind != token_kind::end; next = source.next()) {
    const std::string shown{next.text};
    all.push_back(next.kind == token_kind::placeholder ? "{" + shown + "}" : shown);
  }
  return fmt::format("{}", fmt::join(all, "|"));
}

std::string statements_of(std::string_view text, const dialect& rules) {
  const larder::script parts = split(text, rules);
  return fmt::format("{}{}", fmt::join(parts.statements, "|"), parts.complete ? "" : "...");
}

std::string arguments_of(std::string_view text) {
  const statement parsed{text, sqlite};
  std::string numbers;
  for (const placeholder& each : parsed.placeholders) numbers += std::to_string(each.argument);
  return fmt::format("{} of {}", numbers, parsed.argument_count);
}

/// With the arguments 10 and 20.
std::string restrictions_of(std::string_view text, const dialect& rules = sqlite) {
  const auto plain = as_plain_select({text, rules}, rules);
  if (!plain) return "not plain";
  std::string shown = plain->table + ":";
  for (const restriction& each : plain->restrictions) {
    const auto arguments = larder::parameters{}.add(10).add(20);
    shown += " " + each.column + "=" + support::literal(each.value_in(arguments.bytes()));
  }
  return shown;
}

TEST_CASE("both dialects read the tokens that they share") {
  const dialect rules = GENERATE(sqlite, postgresql);
  CHECK(tokens_of("a>=1.5e-3||.5<>x'0f'", rules) == "a|>=|1.5e-3||||.5|<>|x'0f'");
  CHECK(tokens_of(R"('it''s :a?' "b"":c")", rules) == R"('it''s :a?'|"b"":c")");
  CHECK(tokens_of("a -- it's ?\nb /* :c; */ d", rules) == "a|b|d");
  CHECK(tokens_of("\xEF\xBB\xBF größe$1 = :n", rules) == "größe$1|=|{:n}");
  CHECK(tokens_of("where a = ? and b = $2", rules) == "where|a|=|{?}|and|b|=|{$2}");
  CHECK(tokens_of("a 'never; closed", rules) == "a|'never; closed");
  CHECK(tokens_of("", rules).empty());
}

TEST_CASE("each dialect reads its own tokens") {
  CHECK(tokens_of("[a ?] `b``:c` @d ?3", sqlite) == "[a ?]|`b``:c`|{@d}|{?3}");
  CHECK(tokens_of("/* /* */ a", sqlite) == "a");
  CHECK(tokens_of(R"('\' :a)", sqlite) == R"('\'|{:a})");

  CHECK(tokens_of("/* /* */ :a */ b", postgresql) == "b");
  CHECK(tokens_of(R"(E'\' :a' $x$ $$ :b $x$)", postgresql) == R"(E'\' :a'|$x$ $$ :b $x$)");
  CHECK(tokens_of(":a::int", postgresql) == "{:a}|::|int");
  CHECK(tokens_of("a[1:n] b[:n]", postgresql) == "a|[|1|:|n|]|b|[|{:n}|]");
  CHECK(tokens_of("doc ? 'k' limit ?", postgresql) == "doc|?|'k'|limit|{?}");
}

TEST_CASE("a name is read without its quotes") {
  for (const char* quoted : {R"("a""b")", R"([a"b])", R"(`a"b`)", R"('a"b')"}) {
    CHECK(lexer{quoted, sqlite}.next().unquoted() == R"(a"b)");
  }
}

TEST_CASE("a script is cut at the semicolons that end statements") {
  CHECK(statements_of(" a ';' ; ;/* ; */ b; -- c", sqlite) == "a ';'|b");
  CHECK(statements_of("a; b", sqlite) == "a|b...");
  CHECK(statements_of("a; /* b;", sqlite) == "a...");
  CHECK(statements_of("create temp trigger g begin select case 1 end; b; end; c;", sqlite) ==
        "create temp trigger g begin select case 1 end; b; end|c");
  CHECK(statements_of("drop trigger g; end;", sqlite) == "drop trigger g|end");
  CHECK(statements_of("do $$ a; $$; create rule r do (a; b); c;", postgresql) ==
        "do $$ a; $$|create rule r do (a; b)|c");
  CHECK(statements_of("create function f() begin atomic a; end; b;", postgresql) ==
        "create function f() begin atomic a; end|b");
  CHECK_THROWS_WITH(split({"a;\0b", 4}, sqlite), Catch::Contains("NUL byte at offset 2"));
}

TEST_CASE("a bracket that is left open does not reach into the next statement") {
  CHECK(tokens_of("a[; b :c", postgresql) == "a|[|;|b|{:c}");
}

TEST_CASE("placeholders take their arguments by position, by number or by first appearance") {
  CHECK(arguments_of("?, ?, ?") == "012 of 3");
  CHECK(arguments_of(":b, :a, :b") == "010 of 2");
  CHECK(arguments_of("$3, $1, $3") == "202 of 3");
  for (const char* bad : {"?, :a", "$1, :a", "$2, ?1", "$0", "?250001", "$99999999999999999999"}) {
    INFO(bad);
    CHECK_THROWS_AS(arguments_of(bad), larder::usage_error);
  }
}

TEST_CASE("an outline has no constants, and lists of any length look alike") {
  CHECK(statement{"SELECT  a /* x */ FROM t WHERE b IN (1, 2, x'03') AND c='secret'", sqlite}
            .outline == "SELECT a FROM t WHERE b IN (?) AND c=?");
  CHECK(statement{"SELECT 'secret", sqlite}.outline == "SELECT ?");
}

TEST_CASE("a plain select yields the equalities that hold for every row it reads") {
  CHECK(restrictions_of("select * from main.T x where x.ID = -7 limit 1") == "t: id=-7");
  CHECK(restrictions_of("select 1 from t where ($2 = a and (b == 'i''m')) and c > $1") ==
        "t: a=20 b='i''m'");
  CHECK(restrictions_of("select a is distinct from b from t where c = ?") == "t: c=10");
  CHECK(restrictions_of(R"(select 1 from "T" where "A" = 1 and B = 2)", postgresql) ==
        "T: A=1 b=2");
  for (const std::string term :
       {"not a = 1", "a = 1 + 1", "a = b", "a = 1.5", "a = 'x' collate nocase",
        "b between 1 and a = 1", "(a = 1) is null", "f(1 and a = 1)", "b > 0 order by 1 and a = 1",
        "a = -?"}) {
    CHECK(restrictions_of("select 1 from t where " + term) == "t:");
  }
  for (const std::string rest :
       {"t", "t, u where a = 1", "t join u where a = 1", "t where a = 1 or b",
        "t where a = 1 and b in u", "t where a = 1 union select 2", "t where a = 1 and (select 1)",
        "f(1) where a = 1", "t where case when b and a = 1 and c then 0 end"}) {
    CHECK(restrictions_of("select 1 from " + rest) == "not plain");
  }
}

}  // namespace lexing
