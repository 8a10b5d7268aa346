// Time points as the text that both engines read and write: `2020-01-02 03:04:05.678`.

#include <larder/convert.hpp>
#include <larder/errors.hpp>

#include "base/text.hpp"

#include <fmt/core.h>

#include <chrono>

namespace larder::detail {
namespace {

namespace chrono = std::chrono;

/// Reads the fields of ISO 8601 text. After any failure `complete()` is false.
class time_scanner {
 public:
  explicit time_scanner(std::string_view text) : rest_{text} {}

  bool skip(std::string_view any_of) {
    if (rest_.empty() || any_of.find(rest_.front()) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(std::string_view any_of) { good_ = skip(any_of) && good_; }

  unsigned digits(std::size_t count, unsigned most) {
    const auto number = base::parse<unsigned>(rest_.substr(0, count));
    good_ = good_ && rest_.size() >= count && number && *number <= most;
    rest_.remove_prefix(std::min(count, rest_.size()));
    return number.value_or(0);
  }

  std::int64_t nanoseconds() {
    std::int64_t total = 0;
    for (std::int64_t unit = 100'000'000; at_digit(); unit /= 10) {
      total += unit * digits(1, unit > 0 ? 9 : 0);
    }
    return total;
  }

  /// `hh`, `hhmm`, `hh:mm` or `hh:mm:ss`.
  chrono::seconds clock() {
    chrono::seconds total = chrono::hours{digits(2, 24)};
    if (skip(":") || at_digit()) total += chrono::minutes{digits(2, 59)};
    if (skip(":")) total += chrono::seconds{digits(2, 59)};
    return total;
  }

  [[nodiscard]] bool complete() const { return good_ && rest_.empty(); }

 private:
  [[nodiscard]] bool at_digit() const { return !rest_.empty() && base::is_digit(rest_.front()); }

  std::string_view rest_;
  bool good_ = true;
};

std::optional<instant> parse_instant(std::string_view text) {
  time_scanner in{text};
  const chrono::year year{static_cast<int>(in.digits(4, 9999))};
  in.expect("-");
  const chrono::month month{in.digits(2, 12)};
  in.expect("-");
  const chrono::year_month_day date{year, month, chrono::day{in.digits(2, 31)}};
  chrono::seconds time_of_day{0};
  std::int64_t fraction = 0;
  if (in.skip(" T")) {
    time_of_day = in.clock();
    if (in.skip(".")) fraction = in.nanoseconds();
    in.skip(" ");
    if (in.skip("+")) {
      time_of_day -= in.clock();
    } else if (in.skip("-")) {
      time_of_day += in.clock();
    } else {
      in.skip("Zz");
    }
  }
  if (!in.complete() || !date.ok()) return {};
  return instant{(chrono::sys_days{date} + time_of_day).time_since_epoch().count(), fraction};
}

bool has_four_digit_year(chrono::sys_seconds time) {
  using chrono::January, chrono::sys_days, chrono::year;
  return time >= sys_days{year{0} / January / 1} && time < sys_days{year{10000} / January / 1};
}

}  // namespace

std::optional<instant> exact_instant(const value& cell) {
  if (cell.type() == kind::text || cell.type() == kind::time) return parse_instant(cell.bytes());
  const bool is_unix_time =
      cell.type() == kind::integer &&
      has_four_digit_year(chrono::sys_seconds{chrono::seconds{cell.integer()}});
  return is_unix_time ? instant{cell.integer(), 0} : std::optional<instant>{};
}

void put_instant(buffer& out, instant time, bool date_only) {
  const chrono::sys_seconds whole{chrono::seconds{time.seconds}};
  if (!has_four_digit_year(whole)) {
    throw conversion_error{"a time point outside the years 0 to 9999 cannot be stored"};
  }
  const auto midnight = chrono::floor<chrono::days>(whole);
  const chrono::year_month_day date{midnight};
  std::string text = fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                                 unsigned{date.month()}, unsigned{date.day()});
  if (date_only) return out.put_text(text);

  const chrono::hh_mm_ss clock{whole - midnight};
  text += fmt::format(" {:02}:{:02}:{:02}", clock.hours().count(), clock.minutes().count(),
                      clock.seconds().count());
  if (time.nanoseconds != 0) {
    // Milliseconds as SQLite's own functions print them, and more digits only when there are more.
    text += fmt::format(".{:09}", time.nanoseconds);
    while (text.ends_with("000")) text.resize(text.size() - 3);
  }
  out.put(value::of_time(text));
}

}  // namespace larder::detail
