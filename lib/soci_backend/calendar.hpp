#pragma once

#include <ctime>
#include <optional>
#include <string>
#include <string_view>

namespace larder::soci_backend {

/// `2020-01-02 03:04:05`, as SOCI binds it.
std::string calendar_text(const std::tm& time);

/// Reads a date, a time of day (on 1 January 1900) or both. A `std::tm` has no place for a fraction
/// of a second or a zone, so those are left out and the clock is taken as it is written.
std::optional<std::tm> parse_calendar(std::string_view text);

}  // namespace larder::soci_backend
