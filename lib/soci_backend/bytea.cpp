#include "soci_backend/bytea.hpp"

#include "core/caller.hpp"

#include <fmt/core.h>

#include <charconv>
#include <optional>

namespace larder::soci_backend {
namespace {

/// Moves a byte that is written as `digits` digits from the start of `text` to `bytes`.
bool take_byte(std::string_view& text, std::size_t digits, int base, std::string& bytes) {
  unsigned char byte = 0;
  if (text.size() < digits) return false;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + digits, byte, base);
  if (problem != std::errc{} || end != text.data() + digits) return false;
  bytes += static_cast<char>(byte);
  text.remove_prefix(digits);
  return true;
}

std::optional<std::string> decoded(std::string_view text) {
  const bool is_hex = text.starts_with("\\x");
  if (is_hex) text.remove_prefix(2);
  std::string bytes;
  while (!text.empty()) {
    const char first = text.front();
    if (is_hex && first != ' ' && first != '\t' && first != '\n' && first != '\r') {
      if (!take_byte(text, 2, 16, bytes)) return {};
      continue;
    }
    text.remove_prefix(1);
    if (is_hex) continue;
    if (first != '\\' || text.starts_with('\\')) {
      bytes += first;
      if (first == '\\') text.remove_prefix(1);
    } else if (!take_byte(text, 3, 8, bytes)) {
      return {};
    }
  }
  return bytes;
}

bool has_backslash(const value& argument) {
  return argument.type() == kind::text && argument.bytes().find('\\') != std::string_view::npos;
}

bool any_has_backslash(std::string_view arguments) {
  for (detail::reader in{arguments}; !in.done();) {
    if (has_backslash(in.next())) return true;
  }
  return false;
}

}  // namespace

void decode_bytea_arguments(link& source, const parsed_query& query, detail::buffer& request,
                            std::size_t start) {
  if (!query.known || !any_has_backslash(request.view().substr(start))) return;
  const detail::buffer given = std::exchange(request, {});
  request.append(given.view().substr(0, start));
  core::caller from{source.route()};
  from.with_connection([&](sql::connection& on) {
    detail::reader in{given.view().substr(start)};
    for (std::size_t i = 0; !in.done(); ++i) {
      const value argument = in.next();
      if (!has_backslash(argument) || !on.takes_bytes(query.known->sql, i)) {
        request.put(argument);
      } else if (const auto bytes = decoded(argument.bytes())) {
        request.put(value::of_blob(*bytes));
      } else {
        throw conversion_error{
            fmt::format("the string for {} is a bytea in neither the hex nor the escape form",
                        query.parameters[i])};
      }
    }
  });
}

}  // namespace larder::soci_backend
