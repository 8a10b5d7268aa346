// Any text is cut into tokens and statements that lie inside it, or is refused with a usage error.

#include "sql/lexer.hpp"

#include <larder/detail/buffer.hpp>
#include <larder/errors.hpp>

#include "require.hpp"
#include "sql/plain_select.hpp"
#include "sql/statement.hpp"

namespace fuzz {
namespace {

using namespace larder;

/// Checks that `part` lies in `rest`, and moves `rest` past it.
void advance(std::string_view& rest, std::string_view part) {
  require(!part.empty() && part.data() >= rest.data() &&
              part.data() + part.size() <= rest.data() + rest.size(),
          "parts come in order, inside the text");
  rest.remove_prefix(static_cast<std::size_t>(part.data() - rest.data()) + part.size());
}

void check_tokens(std::string_view text, const sql::dialect& rules) {
  sql::lexer tokens{text, rules};
  for (sql::token next = tokens.next(); next.kind != sql::token_kind::end; next = tokens.next()) {
    advance(text, next.text);
    require(next.unquoted().size() <= next.text.size(), "unquoting adds nothing");
  }
}

void check_statement(std::string_view text, const sql::dialect& rules) {
  const script again = sql::split(text, rules);
  require(again.statements.size() == 1 && again.statements.front() == text,
          "a statement splits into itself");

  const sql::statement parsed{text, rules};
  require(parsed.outline.size() < 512, "an outline is short");
  std::string_view rest = parsed.text;
  for (const sql::placeholder& each : parsed.placeholders) {
    advance(rest, std::string_view{parsed.text}.substr(each.offset, each.size));
    require(each.argument < parsed.argument_count, "each placeholder has an argument");
  }

  const auto plain = sql::as_plain_select(parsed, rules);
  if (!plain) return;
  require(parsed.action == sql::verb::query, "a plain select is a query");
  const std::string nulls(parsed.argument_count, static_cast<char>(detail::tag::null));
  for (const sql::restriction& each : plain->restrictions) {
    const bool is_bound = std::holds_alternative<sql::restriction::argument>(each.operand);
    require(each.value_in(nulls).is_null() == is_bound, "a restriction finds its operand");
  }
}

void check(std::string_view text, const sql::dialect& rules) {
  check_tokens(text, rules);
  try {
    std::string_view rest = text;
    for (const std::string_view each : sql::split(text, rules).statements) {
      advance(rest, each);
      check_statement(each, rules);
    }
  } catch (const usage_error&) {
  }
}

}  // namespace
}  // namespace fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text{reinterpret_cast<const char*>(data), size};
  fuzz::check(text, {.sqlite_tokens = true});
  fuzz::check(text, {.postgresql_tokens = true, .quotes_keep_case = true});
  return 0;
}
