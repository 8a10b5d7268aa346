#include "sql/statement.hpp"

#include <larder/errors.hpp>

#include "sql/lexer.hpp"

#include <fmt/core.h>

#include <unordered_map>
#include <utility>

namespace larder::sql {
namespace {

constexpr std::size_t longest_outline = 400;
constexpr std::size_t highest_number = 250'000;

verb verb_of(const token& first) {
  if (first.is("(") || first.is_any({"select", "with", "values", "table"})) return verb::query;
  if (first.is_any({"insert", "update", "delete", "replace", "merge"})) return verb::change;
  if (first.is_any(
          {"create", "alter", "drop", "analyze", "truncate", "grant", "revoke", "comment"})) {
    return verb::definition;
  }
  if (first.is_any(
          {"begin", "start", "commit", "end", "rollback", "abort", "savepoint", "release"})) {
    return verb::transaction;
  }
  return verb::other;
}

/// Whether any `$1` in the statement is a parameter of what it defines.
bool defines_routine(std::string_view text, const dialect& rules) {
  if (!rules.postgresql_tokens) return false;
  lexer source{text, rules};
  token next = source.next();
  if (!next.is("create")) return next.is("prepare");
  while (next.is_any({"create", "or", "replace"})) next = source.next();
  return next.is_any({"function", "procedure"});
}

/// Gives each placeholder its argument.
class numbering {
 public:
  std::size_t argument_for(std::string_view text) {
    const bool numbered = text.size() > 1 && (text[0] == '$' || text[0] == '?') &&
                          std::ranges::all_of(text.substr(1), base::is_digit);
    const char style = numbered ? (text[0] == '$' ? '$' : '1') : text == "?" ? '?' : ':';
    if (first_.empty()) {
      first_ = text;
      style_ = style;
    } else if (style != style_) {
      throw usage_error{fmt::format("the placeholders {} and {} are of different styles; use one",
                                    base::excerpt(first_), base::excerpt(text))};
    }
    if (style == '?') return count_++;
    if (style == ':') {
      const auto [place, is_new] = names_.try_emplace(text, count_);
      count_ += is_new ? 1 : 0;
      return place->second;
    }
    const std::size_t number = base::parse<std::size_t>(text.substr(1)).value_or(0);
    if (number == 0 || number > highest_number) {
      throw usage_error{fmt::format("the placeholder {} is not between 1 and {}",
                                    base::excerpt(text), highest_number)};
    }
    count_ = std::max(count_, number);
    return number - 1;
  }

  [[nodiscard]] std::size_t count() const { return count_; }

 private:
  std::string_view first_;
  char style_ = 0;
  std::size_t count_ = 0;
  std::unordered_map<std::string_view, std::size_t> names_;
};

void extend_outline(std::string& outline, const token& next, bool spaced) {
  if (outline.size() > longest_outline) return;
  const bool is_constant = next.kind == token_kind::string || next.kind == token_kind::literal ||
                           next.kind == token_kind::number || next.kind == token_kind::open_quote ||
                           next.kind == token_kind::open_comment;
  const std::string_view shown = is_constant ? "?" : next.text;
  // Lists of any length have one outline.
  if (shown == "?" && outline.ends_with("?,")) return outline.pop_back();
  if (spaced) outline += ' ';
  outline += shown.substr(0, longest_outline);
}

/// Follows one statement's tokens, to tell which semicolon ends it.
class terminator {
 public:
  explicit terminator(const dialect& rules) : rules_{&rules} {}

  bool ends_at(const token& next) {
    const bool ends = next.is(";") && !(in_body_ && !body_closed_) && depth_ == 0;
    if (next.is("trigger") && only_modifiers_ && rules_->sqlite_tokens) in_body_ = true;
    if (next.is("atomic") && previous_.is("begin") && rules_->postgresql_tokens) in_body_ = true;
    only_modifiers_ =
        only_modifiers_ && next.is_any({"explain", "query", "plan", "create", "temp", "temporary"});
    body_closed_ = next.is("end") && (previous_.is(";") || previous_.is("atomic"));
    if (rules_->postgresql_tokens && next.is("(")) ++depth_;
    if (depth_ > 0 && next.is(")")) --depth_;
    previous_ = next;
    return ends;
  }

 private:
  const dialect* rules_;
  token previous_;
  std::size_t depth_ = 0;
  bool only_modifiers_ = true;
  bool in_body_ = false;
  bool body_closed_ = false;
};

void check_text(std::string_view text) {
  if (text.size() > longest_sql) {
    throw usage_error{fmt::format("SQL of {} bytes is over the limit of {} MiB; bind large values",
                                  text.size(), longest_sql >> 20U)};
  }
  if (const std::size_t at = text.find('\0'); at != std::string_view::npos) {
    throw usage_error{
        fmt::format("the SQL has a NUL byte at offset {}; it must be UTF-8 text", at)};
  }
}

}  // namespace

statement::statement(std::string_view source, const dialect& rules) : text{source} {
  lexer tokens{text, rules};
  numbering numbers;
  const bool takes_arguments = !defines_routine(text, rules);
  const char* last_end = text.data();
  for (token next = tokens.next(); next.kind != token_kind::end; next = tokens.next()) {
    if (outline.empty()) action = verb_of(next);
    if (next.kind == token_kind::placeholder && takes_arguments) {
      placeholders.push_back({static_cast<std::size_t>(next.text.data() - text.data()),
                              next.text.size(), numbers.argument_for(next.text)});
    }
    extend_outline(outline, next, next.text.data() != last_end);
    last_end = next.text.data() + next.text.size();
  }
  argument_count = numbers.count();
  outline = base::excerpt(outline, longest_outline);
}

script split(std::string_view text, const dialect& rules) {
  check_text(text);
  script parts;
  lexer tokens{text, rules};
  terminator current{rules};
  std::string_view so_far;
  for (token next = tokens.next(); next.kind != token_kind::end; next = tokens.next()) {
    parts.complete = current.ends_at(next);
    if (parts.complete) {
      if (!so_far.empty()) parts.statements.push_back(std::exchange(so_far, {}));
      current = terminator{rules};
    } else if (next.kind != token_kind::open_comment || !rules.sqlite_tokens) {
      const char* start = so_far.empty() ? next.text.data() : so_far.data();
      so_far = {start, static_cast<std::size_t>(next.text.data() - start) + next.text.size()};
    }
  }
  if (!so_far.empty()) parts.statements.push_back(so_far);
  return parts;
}

}  // namespace larder::sql
