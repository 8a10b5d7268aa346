#include "sql/sqlite/location.hpp"

#include <larder/errors.hpp>

#include "base/text.hpp"

#include <fmt/core.h>

#include <utility>

namespace larder::sql::sqlite {
namespace {

[[noreturn]] void refuse(std::string_view why) {
  throw usage_error{fmt::format(
      "bad SQLite URL: {}; write sqlite3://app.db, or sqlite3://db=\"my app.db\" timeout=5", why)};
}

bool truth_of(std::string_view key, std::string_view text) {
  if (base::is_one_of(text, {"1", "true", "on", "yes"})) return true;
  if (base::is_one_of(text, {"0", "false", "off", "no"})) return false;
  refuse(fmt::format("{} must be true or false", key));
}

std::string_view take_value(std::string_view& rest) {
  const bool quoted = rest.starts_with('"');
  if (quoted) rest.remove_prefix(1);
  const std::size_t end = rest.find(quoted ? '"' : ' ');
  if (quoted && end == std::string_view::npos) refuse("a quote is not closed");
  const std::string_view text = rest.substr(0, end);
  rest.remove_prefix(std::min(rest.find_first_not_of(' ', text.size() + 1), rest.size()));
  return text;
}

}  // namespace

location::location(std::string_view text) {
  // A path may have an = in it, as a URI's options do, but a key has no slash or dot.
  const std::string_view before_equals = text.substr(0, text.find('='));
  const std::string_view last_word = before_equals.substr(before_equals.rfind(' ') + 1);
  if (before_equals == text || last_word.find_first_of("/.:?") != std::string_view::npos) {
    if (!text.starts_with("file:") && last_word.find('?') < text.size() && before_equals != text) {
      refuse("options after a ? need the path to start with file:");
    }
    path = std::exchange(text, {});
  }
  while (!text.empty()) {
    const std::size_t equals = text.find('=');
    const std::string_view key = text.substr(0, equals);
    if (equals == std::string_view::npos || key.find(' ') != std::string_view::npos) {
      refuse("each part must be key=value, and a value with a space needs quotes");
    }
    text.remove_prefix(equals + 1);
    set(key, take_value(text));
  }
  if (path.empty()) refuse("it names no file");
  if (path.find('\0') != std::string::npos) refuse("the path has a NUL byte");
}

void location::anchor(std::string_view absolute) {
  const bool is_uri = path.starts_with("file:");
  if (!is_uri && absolute.find('"') == std::string_view::npos) {
    path = absolute;
    return;
  }
  const std::size_t options = is_uri ? path.find_first_of("?#") : std::string::npos;
  std::string uri = "file:";
  for (const char letter : absolute) {
    const bool is_special = std::string_view{"%?#\" "}.find(letter) != std::string_view::npos;
    uri += is_special ? fmt::format("%{:02x}", static_cast<int>(letter)) : std::string{letter};
  }
  path.replace(0, options, uri);
}

void location::set(std::string_view key, std::string_view text) {
  if (key == "db" || key == "dbname") {
    path = text;
  } else if (key == "vfs") {
    vfs = text;
  } else if (key == "readonly") {
    read_only = truth_of(key, text);
  } else if (key == "shared_cache") {
    shared_cache = truth_of(key, text);
  } else if (key == "foreign_keys") {
    settings += fmt::format("PRAGMA foreign_keys={};", truth_of(key, text));
  } else if (key == "synchronous") {
    if (!base::is_one_of(text, {"off", "normal", "full", "extra", "0", "1", "2", "3"})) {
      refuse("synchronous must be off, normal, full or extra");
    }
    settings += fmt::format("PRAGMA synchronous={};", text);
  } else if (key == "timeout") {
    const auto seconds = base::parse<double>(text);
    if (!seconds || !(*seconds >= 0 && *seconds < 1e6)) refuse("timeout must be in seconds");
    timeout = std::chrono::milliseconds{static_cast<std::int64_t>(*seconds * 1000)};
  } else {
    refuse(fmt::format("there is no key named '{}'", base::excerpt(key, 20)));
  }
}

std::string location::connect_string(std::string_view through) const {
  const bool needs_quotes = path.find(' ') != std::string::npos || path.starts_with('"');
  if (needs_quotes && path.find('"') != std::string::npos) {
    refuse("SOCI cannot open a path with both a quote and a space, except as a file: URI");
  }
  return fmt::format("vfs={} {}{}db={}", through, read_only ? "readonly=1 " : "",
                     shared_cache ? "shared_cache=true " : "",
                     needs_quotes ? '"' + path + '"' : path);
}

}  // namespace larder::sql::sqlite
