#pragma once

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace larder::base {

/// SQL folds ASCII letters only, whatever the locale.
constexpr char lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

constexpr bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

inline std::string lower(std::string_view text) {
  std::string folded{text};
  for (char& letter : folded) letter = lower(letter);
  return folded;
}

constexpr bool same_letter(char left, char right) {
  return lower(left) == lower(right);
}

constexpr bool same_word(std::string_view left, std::string_view right) {
  return std::equal(left.begin(), left.end(), right.begin(), right.end(), same_letter);
}

/// Whether `part` is anywhere in `text`, in any case.
constexpr bool mentions(std::string_view text, std::string_view part) {
  return std::search(text.begin(), text.end(), part.begin(), part.end(), same_letter) != text.end();
}

constexpr bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::any_of(words.begin(), words.end(),
                     [&](std::string_view other) { return same_word(word, other); });
}

/// Nothing unless all of `text` is one number that fits.
template <class Number>
std::optional<Number> parse(std::string_view text) {
  Number number{};
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (problem != std::errc{} || end != text.data() + text.size()) return {};
  return number;
}

/// At most `limit` bytes of `text` for a message, cut between UTF-8 characters.
inline std::string excerpt(std::string_view text, std::size_t limit = 80) {
  if (text.size() <= limit) return std::string{text};
  while (limit > 0 && (static_cast<unsigned char>(text[limit]) & 0xC0U) == 0x80U) --limit;
  return std::string{text.substr(0, limit)} + "...";
}

}  // namespace larder::base
