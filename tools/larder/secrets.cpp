#include "secrets.hpp"

#include <algorithm>
#include <cctype>

namespace tool {
namespace {

constexpr auto nowhere = std::string_view::npos;

/// A value runs to its closing quote, or else to the next key, in case a space was not quoted.
std::string_view value_at(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of("= "), text.size()));
  if (text.starts_with('\'') || text.starts_with('"')) {
    std::size_t end = 1;
    while (end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2U : 1U;
    return text.substr(0, end);
  }
  const std::size_t next_key = text.find('=', text.find_first_of(" &"));
  return next_key == nowhere ? text : text.substr(0, text.find_last_of(" &", next_key));
}

}  // namespace

secrets::secrets(std::span<char*> arguments) {
  constexpr std::string_view key = "password";
  for (const std::string_view text : arguments) {
    for (std::size_t at = text.find(key); at != nowhere; at = text.find(key, at + 1)) {
      const std::string_view rest = text.substr(at + key.size());
      if (rest.starts_with('=') || rest.starts_with(" =")) add(value_at(rest));
    }
    const std::size_t scheme = text.find("://");
    const std::size_t colon = scheme == nowhere ? nowhere : text.find(':', scheme + 3);
    const std::size_t host = text.rfind('@');
    if (host != nowhere && colon < host) add(text.substr(colon + 1, host - colon - 1));
  }
  std::ranges::sort(parts_, std::greater{}, &std::string::size);
}

void secrets::add(std::string_view password) {
  while (!password.empty()) {
    const std::size_t end = std::min(password.find_first_of(" '\"@/:?&=,\\"), password.size());
    if (end > 0) parts_.emplace_back(password.substr(0, end));
    password.remove_prefix(std::min(end + 1, password.size()));
  }
}

std::string secrets::hidden_in(std::string message) const {
  const auto is_letter_at = [&](std::size_t at) {
    return at < message.size() && std::isalnum(static_cast<unsigned char>(message[at])) != 0;
  };
  for (const std::string& part : parts_) {
    for (std::size_t at = message.find(part); at != nowhere; at = message.find(part, at + 1)) {
      // Stars in the middle of ordinary words would spell a short password out.
      if (is_letter_at(at - 1) || is_letter_at(at + part.size())) continue;
      message.replace(at, part.size(), "***");
      at += 2;
    }
  }
  return message;
}

}  // namespace tool
