#include "sql/plain_select.hpp"

#include <larder/detail/buffer.hpp>

#include "sql/lexer.hpp"

#include <algorithm>
#include <span>

namespace larder::sql {
namespace {

using tokens = std::span<const token>;

// Past these a select is left to its table's `Objects`, which is always right.
constexpr std::size_t most_tokens = 100'000;
constexpr std::size_t deepest_nesting = 8;

std::optional<std::vector<token>> tokens_of_one_select(const statement& select,
                                                       const dialect& rules) {
  lexer source{select.text, rules};
  std::vector<token> all{source.next()};
  if (!all.front().is("select")) return {};
  for (token next = source.next(); next.kind != token_kind::end; next = source.next()) {
    const bool names_a_table = all.back().is("in") && !next.is("(");
    if (names_a_table || all.size() == most_tokens ||
        next.is_any(
            {"select", "values", "with", "table", "join", "or", "union", "except", "intersect"})) {
      return {};
    }
    all.push_back(next);
  }
  return all;
}

/// The place of the first token outside brackets that `wanted` accepts, or the size.
template <class Wanted>
std::size_t find_outside_brackets(tokens part, Wanted wanted) {
  std::ptrdiff_t depth = 0;
  for (std::size_t i = 0; i < part.size(); ++i) {
    if (part[i].is(")") || part[i].is("]")) --depth;
    if (depth <= 0 && wanted(i)) return i;
    if (part[i].is("(") || part[i].is("[")) ++depth;
  }
  return part.size();
}

class select_reader {
 public:
  select_reader(const statement& select, const dialect& rules) : select_{select}, rules_{rules} {}

  std::optional<plain_select> read(tokens rest) {
    const std::size_t from = find_outside_brackets(
        rest, [&](std::size_t i) { return rest[i].is("from") && !rest[i - 1].is("distinct"); });
    if (from == rest.size()) return {};
    rest = rest.subspan(from + 1);

    const auto table = take_name(rest);
    if (!rest.empty() && rest.front().is("as")) rest = rest.subspan(1);
    if (!rest.empty() && rest.front().is_name() && !rest.front().is("where"))
      rest = rest.subspan(1);
    if (!table || rest.empty() || !rest.front().is("where")) return {};
    rest = rest.subspan(1);

    const tokens where = rest.first(find_outside_brackets(rest, [&](std::size_t i) {
      return rest[i].is_any({"group", "order", "limit", "having", "window", "offset", "fetch"});
    }));
    if (std::ranges::any_of(where, [](const token& each) { return each.is("case"); })) return {};
    read_conjunction(where, 0);
    return plain_select{*table, std::move(found_)};
  }

 private:
  /// The last part of a dotted name.
  std::optional<std::string> take_name(tokens& rest) const {
    while (rest.size() > 2 && rest[0].is_name() && rest[1].is(".")) rest = rest.subspan(2);
    if (rest.empty() || !rest.front().is_name()) return {};
    const token name = rest.front();
    rest = rest.subspan(1);
    return rules_.fold(name.unquoted(), name.kind == token_kind::quoted_name);
  }

  // NOLINTNEXTLINE(misc-no-recursion): bounded by deepest_nesting.
  void read_conjunction(tokens rest, std::size_t nesting) {
    while (!rest.empty()) {
      std::size_t open_betweens = 0;
      const tokens term = rest.first(find_outside_brackets(rest, [&](std::size_t i) {
        if (rest[i].is("between")) ++open_betweens;
        return rest[i].is("and") && open_betweens-- == 0;
      }));
      rest = rest.subspan(std::min(term.size() + 1, rest.size()));
      const auto closes = [&](std::size_t i) { return term[i].is(")"); };
      const bool bracketed = term.size() > 2 && term.front().is("(") &&
                             find_outside_brackets(term, closes) == term.size() - 1;
      if (!bracketed) {
        read_equality(term);
      } else if (nesting < deepest_nesting) {
        read_conjunction(term.subspan(1, term.size() - 2), nesting + 1);
      }
    }
  }

  void read_equality(tokens term) {
    const auto sign =
        std::ranges::find_if(term, [](const token& each) { return each.is("=") || each.is("=="); });
    if (sign == term.end()) return;
    const tokens left{term.begin(), sign};
    const tokens right{sign + 1, term.end()};
    add_restriction(left, right);
    add_restriction(right, left);
  }

  void add_restriction(tokens name, tokens operand) {
    const auto column = take_name(name);
    const bool negative = operand.size() == 2 && operand.front().is("-");
    if (!column || !name.empty() || operand.size() != (negative ? 2 : 1)) return;
    const token& last = operand.back();
    if (last.kind == token_kind::number) {
      const auto number = base::parse<std::int64_t>(last.text);
      if (number) found_.push_back({*column, negative ? -*number : *number});
    } else if (last.kind == token_kind::string && !negative) {
      found_.push_back({*column, last.unquoted()});
    } else if (last.kind == token_kind::placeholder && !negative) {
      const auto offset = static_cast<std::size_t>(last.text.data() - select_.text.data());
      const auto place =
          std::ranges::lower_bound(select_.placeholders, offset, {}, &placeholder::offset);
      found_.push_back({*column, restriction::argument{place->argument}});
    }
  }

  const statement& select_;
  const dialect& rules_;
  std::vector<restriction> found_;
};

}  // namespace

value restriction::value_in(std::string_view arguments) const {
  if (const auto* number = std::get_if<std::int64_t>(&operand)) return value::of_integer(*number);
  if (const auto* text = std::get_if<std::string>(&operand)) return value::of_text(*text);
  detail::reader in{arguments};
  in.take_values(std::get<argument>(operand).number);
  return in.next();
}

std::optional<plain_select> as_plain_select(const statement& select, const dialect& rules) {
  const auto all = tokens_of_one_select(select, rules);
  return all ? select_reader{select, rules}.read(*all) : std::nullopt;
}

}  // namespace larder::sql
