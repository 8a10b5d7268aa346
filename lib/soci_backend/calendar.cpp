#include "soci_backend/calendar.hpp"

#include "base/text.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

namespace larder::soci_backend {
namespace {

/// Up to three numbers with one character between each two.
struct triple {
  std::array<int, 3> numbers{};
  std::size_t count = 0;
  char separator = 0;
};

triple take_triple(std::string_view& text) {
  triple found;
  for (int& number : found.numbers) {
    const std::size_t gap = found.count == 0 ? 0 : 1;
    if (text.size() <= gap || !base::is_digit(text[gap])) break;
    if (found.count == 1) found.separator = text.front();
    if (found.count == 2 && found.separator != text.front()) break;
    const auto [end, problem] = std::from_chars(&text[gap], text.data() + text.size(), number);
    if (problem != std::errc{}) return {};
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    ++found.count;
  }
  return found;
}

}  // namespace

std::string calendar_text(const std::tm& time) {
  return fmt::format("{}-{:02}-{:02} {:02}:{:02}:{:02}", time.tm_year + 1900LL, time.tm_mon + 1LL,
                     time.tm_mday, time.tm_hour, time.tm_min, time.tm_sec);
}

std::optional<std::tm> parse_calendar(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  triple date = take_triple(text);
  triple clock;
  if (date.count != 3) return {};
  const bool has_both = text.size() > 1 && (text[0] == ' ' || text[0] == 'T') && text != " BC";
  if (has_both) {
    text.remove_prefix(1);
    clock = take_triple(text);
    if (clock.count < 2) return {};
  } else if (date.separator == ':' || date.separator == '.') {
    clock = std::exchange(date, {{1900, 1, 1}});
  }
  std::tm time{};
  time.tm_year = (text.ends_with(" BC") ? 1 - date.numbers[0] : date.numbers[0]) - 1900;
  time.tm_mon = date.numbers[1] - 1;
  time.tm_mday = date.numbers[2];
  time.tm_hour = clock.numbers[0];
  time.tm_min = clock.numbers[1];
  time.tm_sec = clock.numbers[2];
  timegm(&time);  // For the day of the week and of the year.
  return time;
}

}  // namespace larder::soci_backend
