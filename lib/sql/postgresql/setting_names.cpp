#include "sql/postgresql/setting_names.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace larder::sql::postgresql {
namespace {

constexpr std::size_t longest_setting = 127;

bool is_in_setting(char letter) {
  const char folded = base::lower(letter);
  return (folded >= 'a' && folded <= 'z') || base::is_digit(letter) || letter == '_' ||
         letter == '.';
}

}  // namespace

bool is_setting(std::string_view name) {
  return !name.empty() && name.size() <= longest_setting && !base::is_digit(name.front()) &&
         std::ranges::all_of(name, is_in_setting);
}

bool is_custom_setting(std::string_view name) {
  return is_setting(name) && name.find('.') != std::string_view::npos;
}

std::string_view next_run(std::string_view& rest) {
  const auto* const start = std::ranges::find_if(rest, is_in_setting);
  const auto* const end = std::find_if_not(start, rest.end(), is_in_setting);
  rest = {end, rest.end()};
  return {start, end};
}

void add_settings_named_in(std::string_view code, std::set<std::string>& settings) {
  std::string_view previous;
  while (!code.empty()) {
    const std::string_view word = next_run(code);
    const bool follows_set = base::is_one_of(previous, {"set", "session", "reset"}) ||
                             base::mentions(previous, "set_config") ||
                             base::mentions(previous, "current_setting");
    if (follows_set && is_setting(word)) settings.insert(base::lower(word));
    previous = word;
  }
}

}  // namespace larder::sql::postgresql
