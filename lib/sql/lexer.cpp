#include "sql/lexer.hpp"

namespace larder::sql {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

bool starts_word(char letter) {
  const char folded = base::lower(letter);
  return (folded >= 'a' && folded <= 'z') || letter == '_' ||
         static_cast<unsigned char>(letter) >= 0x80;
}

bool continues_word(char letter) {
  return starts_word(letter) || base::is_digit(letter) || letter == '$';
}

bool is_space(char letter) {
  return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

}  // namespace

std::string token::unquoted() const {
  if (kind != token_kind::quoted_name && kind != token_kind::string) return std::string{text};
  std::string plain;
  for (std::size_t i = 1; i + 1 < text.size(); ++i) {
    plain += text[i];
    if (text[i] == text.back()) ++i;
  }
  return plain;
}

token lexer::next() {
  const std::size_t before_space = at_;
  if (!skip_space()) return {token_kind::open_comment, text_.substr(before_space)};
  if (at_ == text_.size()) return {token_kind::end, text_.substr(at_)};
  const std::size_t start = at_;
  const token_kind kind = scan();
  previous_ = {kind, text_.substr(start, at_ - start)};
  return previous_;
}

bool lexer::skip_space() {
  while (at_ < text_.size()) {
    if (is_space(peek())) {
      ++at_;
    } else if (peek() == '-' && peek(1) == '-') {
      at_ = std::min(text_.find_first_of(rules_.postgresql_tokens ? "\r\n" : "\n", at_),
                     text_.size());
    } else if (peek() == '/' && peek(1) == '*') {
      if (!skip_block_comment()) return false;
    } else if (text_.substr(at_).starts_with(byte_order_mark)) {
      at_ += byte_order_mark.size();
    } else {
      break;
    }
  }
  return true;
}

bool lexer::skip_block_comment() {
  std::size_t depth = 1;
  for (at_ += 2; at_ < text_.size() && depth > 0; ++at_) {
    if (peek() == '*' && peek(1) == '/') {
      --depth;
      ++at_;
    } else if (rules_.postgresql_tokens && peek() == '/' && peek(1) == '*') {
      ++depth;
      ++at_;
    }
  }
  return depth == 0;
}

void lexer::skip_word() {
  while (continues_word(peek())) ++at_;
}

token_kind lexer::scan() {
  const char first = base::lower(peek());
  if (first == '\'') return scan_quoted('\'', token_kind::string);
  if (first == '"') return scan_quoted('"', token_kind::quoted_name);
  if (rules_.sqlite_tokens && (first == '`' || first == '[')) {
    return scan_quoted(first == '[' ? ']' : '`', token_kind::quoted_name);
  }
  if (peek(1) == '\'' && (first == 'x' || (rules_.postgresql_tokens && first == 'e'))) {
    ++at_;
    return scan_quoted('\'', token_kind::literal, first == 'e');
  }
  if (base::is_digit(first) || (first == '.' && base::is_digit(peek(1)))) return scan_number();
  if (starts_word(first)) {
    skip_word();
    return token_kind::word;
  }
  return first == '$' && rules_.postgresql_tokens ? scan_dollar() : scan_symbol();
}

token_kind lexer::scan_quoted(char closer, token_kind kind, bool backslash_escapes) {
  for (++at_; at_ < text_.size(); ++at_) {
    const bool doubled = peek() == closer && peek(1) == closer && closer != ']';
    if (doubled || (backslash_escapes && peek() == '\\')) {
      ++at_;
    } else if (peek() == closer) {
      ++at_;
      return kind;
    }
  }
  at_ = text_.size();
  return token_kind::open_quote;
}

token_kind lexer::scan_dollar() {
  const std::size_t start = at_++;
  if (base::is_digit(peek())) {
    while (base::is_digit(peek())) ++at_;
    return token_kind::placeholder;
  }
  while (continues_word(peek()) && peek() != '$') ++at_;
  if (peek() != '$') return token_kind::symbol;
  const std::string_view delimiter = text_.substr(start, ++at_ - start);
  const std::size_t close = text_.find(delimiter, at_);
  at_ = close == std::string_view::npos ? text_.size() : close + delimiter.size();
  return close == std::string_view::npos ? token_kind::open_quote : token_kind::literal;
}

token_kind lexer::scan_number() {
  while (continues_word(peek()) || peek() == '.') {
    const bool signed_exponent =
        base::lower(peek()) == 'e' && (peek(1) == '+' || peek(1) == '-') && base::is_digit(peek(2));
    at_ += signed_exponent ? 2 : 1;
  }
  return token_kind::number;
}

/// Whether an operator, not a value, comes next. Only after a word is there any doubt.
bool lexer::follows_operand() const {
  if (previous_.kind == token_kind::symbol) return previous_.is(")") || previous_.is("]");
  return previous_.kind != token_kind::end &&
         !previous_.is_any({"select", "where",   "and",      "or",     "not",       "when",
                            "then",   "else",    "case",     "like",   "ilike",     "between",
                            "limit",  "offset",  "by",       "on",     "having",    "from",
                            "to",     "in",      "for",      "escape", "returning", "distinct",
                            "zone",   "first",   "next",     "all",    "using",     "placing",
                            "both",   "leading", "trailing", "rows",   "variadic",  "symmetric"});
}

token_kind lexer::scan_symbol() {
  const char first = text_[at_++];
  const bool is_operator = rules_.postgresql_tokens && follows_operand();
  if (first == '?' && !is_operator) {
    while (base::is_digit(peek())) ++at_;
    return token_kind::placeholder;
  }
  const bool is_slice = open_brackets_ > 0 && is_operator;
  const bool is_sigil = (first == ':' && !is_slice) ||
                        (rules_.sqlite_tokens && (first == '@' || first == '$' || first == '#'));
  if (is_sigil && continues_word(peek())) {
    skip_word();
    return token_kind::placeholder;
  }
  if (first == ';') open_brackets_ = 0;  // A statement lexes the same alone as in a script.
  if (first == '[') ++open_brackets_;
  if (first == ']' && open_brackets_ > 0) --open_brackets_;
  const std::string_view pair = text_.substr(at_ - 1, 2);
  if (base::is_one_of(pair, {"==", "<=", ">=", "<>", "!=", "::", "||"})) ++at_;
  return token_kind::symbol;
}

}  // namespace larder::sql
