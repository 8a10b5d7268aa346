#pragma once

#include "base/text.hpp"
#include "sql/dialect.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace larder::sql {

enum class token_kind : std::uint8_t {
  end,
  word,         ///< A keyword or a bare name.
  quoted_name,  ///< With its quotes.
  string,       ///< A plain `'...'`, with its quotes.
  literal,      ///< Any other constant in quotes: a blob, an escape string, a dollar quote.
  number,
  placeholder,
  symbol,
  open_quote,    ///< The text ends inside it.
  open_comment,  ///< The same. SQLite allows this one.
};

struct token {
  token_kind kind = token_kind::end;
  std::string_view text;

  [[nodiscard]] bool is(std::string_view word) const {
    return (kind == token_kind::word || kind == token_kind::symbol) && base::same_word(text, word);
  }
  [[nodiscard]] bool is_any(std::initializer_list<std::string_view> words) const {
    return kind == token_kind::word && base::is_one_of(text, words);
  }
  [[nodiscard]] bool is_name() const {
    return kind == token_kind::word || kind == token_kind::quoted_name;
  }

  /// A name or a string as it is meant, without its quotes.
  [[nodiscard]] std::string unquoted() const;
};

/// Cuts SQL into tokens, leaving out space, comments and byte-order marks. It accepts any bytes,
/// takes time in proportion to them, and leaves it to the database to find errors.
class lexer {
 public:
  lexer(std::string_view text, const dialect& rules) : text_{text}, rules_{rules} {}

  token next();

 private:
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }

  /// False if a comment never ends.
  bool skip_space();
  bool skip_block_comment();
  void skip_word();
  token_kind scan();
  token_kind scan_quoted(char closer, token_kind kind, bool backslash_escapes = false);
  token_kind scan_dollar();
  token_kind scan_number();
  token_kind scan_symbol();
  [[nodiscard]] bool follows_operand() const;

  std::string_view text_;
  const dialect& rules_;
  std::size_t at_ = 0;
  token previous_;
  std::size_t open_brackets_ = 0;
};

}  // namespace larder::sql
