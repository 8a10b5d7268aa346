#pragma once

#include <larder/detail/buffer.hpp>
#include <larder/export.hpp>
#include <larder/value.hpp>

#include <nlohmann/json_fwd.hpp>

#include <chrono>
#include <concepts>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace larder {

/// Specialise this to use a type of your own as a member, a parameter or a result. It is stored as
/// whatever `to_sql` returns, which may be any type that larder knows.
///
///     template <>
///     struct larder::converter<money> {
///       static std::int64_t to_sql(const money& m) { return m.cents; }
///       static money from_sql(std::int64_t cents) { return {cents}; }
///     };
///
/// Built in: integers, bool, float, double, strings, `blob`, `std::optional`, enums (as their
/// numbers), `system_clock` time points (as UTC text) and `nlohmann::json` (as text).
template <class T>
struct converter {};

namespace detail {

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

template <class T>
inline constexpr bool is_time_point = false;
template <class Duration>
inline constexpr bool is_time_point<std::chrono::sys_time<Duration>> =
    std::integral<typename Duration::rep>;

template <class T>
concept user_converted = requires(const T& item) {
  converter<T>::to_sql(item);
};
template <class T>
concept json_like = std::same_as<T, nlohmann::json> || std::same_as<T, nlohmann::ordered_json>;
template <class T>
concept null_like = std::same_as<T, std::nullopt_t> || std::same_as<T, std::nullptr_t>;
template <class T>
concept text_like = !json_like<T> && !null_like<T> && std::convertible_to<T, std::string_view>;
template <class T>
concept blob_like = std::same_as<T, blob> || std::same_as<T, std::vector<unsigned char>>;

/// A type that one cell converts to and from.
template <class T>
concept plain_cell = user_converted<T> || std::is_arithmetic_v<T> || std::is_enum_v<T> ||
    std::same_as<T, std::string> || blob_like<T> || is_time_point<T> || json_like<T>;
template <class T>
concept cell = plain_cell<T> ||(is_optional<T>&& plain_cell<typename T::value_type>);

struct instant {
  std::int64_t seconds = 0;  // since 1970, UTC
  std::int64_t nanoseconds = 0;
};

// Each of these gives nothing unless the conversion is exact.
LARDER_API std::optional<std::int64_t> exact_integer(const value& cell);
LARDER_API std::optional<double> exact_real(const value& cell);
LARDER_API std::optional<instant> exact_instant(const value& cell);
LARDER_API std::string number_as_text(const value& cell);
LARDER_API void put_instant(buffer& out, instant time, bool date_only);
[[noreturn]] LARDER_API void refuse_unsigned(std::uint64_t number);

template <class Duration>
void put_time(buffer& out, std::chrono::sys_time<Duration> time) {
  using namespace std::chrono;
  const auto whole = floor<seconds>(time);
  put_instant(out, {whole.time_since_epoch().count(), nanoseconds{time - whole}.count()},
              std::ratio_greater_equal_v<typename Duration::period, days::period>);
}

/// Appends `item` as one value.
template <class T>
void put(buffer& out, const T& item) {
  if constexpr (user_converted<T>) {
    put(out, converter<T>::to_sql(item));
  } else if constexpr (std::same_as<T, value>) {
    out.put(item);
  } else if constexpr (null_like<T>) {
    out.put({});
  } else if constexpr (is_optional<T>) {
    item ? put(out, *item) : out.put({});
  } else if constexpr (std::same_as<T, bool>) {
    out.put(value::of_boolean(item));
  } else if constexpr (std::is_enum_v<T>) {
    put(out, static_cast<std::underlying_type_t<T>>(item));
  } else if constexpr (std::integral<T>) {
    if constexpr (std::is_unsigned_v<T> && sizeof(T) == sizeof(std::int64_t)) {
      if (!std::in_range<std::int64_t>(item)) refuse_unsigned(item);
    }
    out.put_integer(static_cast<std::int64_t>(item));
  } else if constexpr (std::floating_point<T>) {
    out.put(value::of_real(static_cast<double>(item)));
  } else if constexpr (std::is_pointer_v<T> && text_like<T>) {
    item != nullptr ? out.put_text(item) : out.put({});
  } else if constexpr (text_like<const T&> && !json_like<T>) {
    out.put_text(item);
  } else if constexpr (blob_like<T>) {
    out.put(value::of_blob({reinterpret_cast<const char*>(item.data()), item.size()}));
  } else if constexpr (is_time_point<T>) {
    put_time(out, item);
  } else {
    static_assert(json_like<T>,
                  "larder cannot store this type: specialise larder::converter, or for a list use "
                  "col<>.in(list) or larder::parameters");
    if constexpr (json_like<T>) out.put_text(item.dump());
  }
}

template <std::integral T>
std::optional<T> get_integer(const value& cell) {
  const auto number = cell.type() == kind::integer ? cell.integer() : exact_integer(cell);
  using limits = std::numeric_limits<T>;
  if (!number || std::cmp_less(*number, +limits::min()) ||
      std::cmp_greater(*number, +limits::max())) {
    return {};
  }
  return static_cast<T>(*number);
}

template <std::floating_point T>
std::optional<T> get_real(const value& cell) {
  const auto number = cell.type() == kind::real ? cell.real() : exact_real(cell);
  if (!number) return {};
  const double size = *number < 0 ? -*number : *number;
  const bool overflows =
      size > std::numeric_limits<T>::max() && size <= std::numeric_limits<double>::max();
  return overflows ? std::optional<T>{} : static_cast<T>(*number);
}

template <class TimePoint>
std::optional<TimePoint> get_time(const value& cell) {
  using namespace std::chrono;
  using unit = typename TimePoint::duration;
  const auto time = exact_instant(cell);
  if (!time) return {};
  const seconds whole{time->seconds};
  const nanoseconds fraction{time->nanoseconds};
  const duration<double> limit = unit::max();
  if (abs(whole) + seconds{1} >= limit) return {};
  if (floor<unit>(whole) != whole || floor<unit>(fraction) != fraction) return {};
  return TimePoint{floor<unit>(whole) + floor<unit>(fraction)};
}

/// The cell as a `T`, or nothing if that would lose something.
template <class T>
std::optional<T> get(const value& cell) {
  if constexpr (user_converted<T>) {
    using stored = std::remove_cvref_t<decltype(converter<T>::to_sql(std::declval<const T&>()))>;
    auto inner = get<std::conditional_t<text_like<stored>, std::string, stored>>(cell);
    if (!inner) return {};
    return std::optional<T>{std::in_place, converter<T>::from_sql(std::move(*inner))};
  } else if constexpr (is_optional<T>) {
    if (cell.is_null()) return std::optional<T>{std::in_place};
    auto inner = get<typename T::value_type>(cell);
    if (!inner) return {};
    return std::optional<T>{std::in_place, std::move(inner)};
  } else if constexpr (std::is_enum_v<T>) {
    const auto number = get<std::underlying_type_t<T>>(cell);
    return number ? static_cast<T>(*number) : std::optional<T>{};
  } else if constexpr (std::integral<T>) {
    return get_integer<T>(cell);
  } else if constexpr (std::floating_point<T>) {
    return get_real<T>(cell);
  } else if constexpr (std::same_as<T, std::string>) {
    if (cell.type() >= kind::text) return std::optional<T>{std::in_place, cell.bytes()};
    return cell.is_null() ? std::optional<T>{} : number_as_text(cell);
  } else if constexpr (blob_like<T>) {
    if (cell.type() < kind::text) return {};
    const auto* first = reinterpret_cast<const typename T::value_type*>(cell.bytes().data());
    return T(first, first + cell.bytes().size());
  } else if constexpr (is_time_point<T>) {
    return get_time<T>(cell);
  } else if constexpr (!json_like<T>) {
    static_assert(json_like<T>,
                  "larder cannot read this type: define mapping(larder::type<T>) for a row, or "
                  "specialise larder::converter for one cell");
    return {};
  } else {
    const auto text = get<std::string>(cell);
    if (!text) return {};
    T parsed = T::parse(*text, nullptr, false);
    if (parsed.is_discarded()) return {};
    return std::optional<T>{std::in_place, std::move(parsed)};
  }
}

/// `T` as the compiler spells it, for messages and for telling shapes apart.
template <class T>
constexpr std::string_view type_name() {
  const std::string_view signature = __PRETTY_FUNCTION__;
  const auto rest = signature.substr(signature.find("T = ") + 4);
  return rest.substr(0, std::min(rest.find(';'), rest.rfind(']')));
}

/// Throws the `conversion_error` for a cell of `owner.column` that does not fit `type`.
[[noreturn]] LARDER_API void refuse_cell(const value& cell, std::string_view owner,
                                         std::string_view column, std::string_view type,
                                         std::string_view advice);

/// What most likely helps when a cell does not fit a `T`.
template <class T>
constexpr std::string_view advice_for() {
  if constexpr (is_optional<T>) {
    return advice_for<typename T::value_type>();
  } else if constexpr (std::is_enum_v<T> && !user_converted<T>) {
    return "an enum is stored as its number, unless you specialise larder::converter";
  } else if constexpr (is_time_point<T> && !user_converted<T>) {
    return "sys_time<microseconds> holds every finite timestamp of the years 0 to 9999";
  } else {
    return {};
  }
}

/// The cell is taken by value, so that a caller's copy can stay in registers.
template <class T>
T convert_any(value cell, std::string_view owner, std::string_view column) {
  auto converted = get<T>(cell);
  if (!converted) refuse_cell(cell, owner, column, type_name<T>(), advice_for<T>());
  return std::move(*converted);
}

/// Settles the usual cases in line, since a result has many cells.
template <class T>
[[gnu::always_inline]] inline T convert(const value& cell, std::string_view owner,
                                        std::string_view column) {
  if constexpr (std::same_as<T, std::string>) {
    if (cell.type() == kind::text) return T{cell.bytes()};
  } else if constexpr (std::signed_integral<T> && sizeof(T) >= sizeof(int) && !user_converted<T>) {
    if (cell.type() == kind::integer && std::in_range<T>(cell.integer())) {
      return static_cast<T>(cell.integer());
    }
  }
  return convert_any<T>(cell, owner, column);
}

}  // namespace detail

/// A parameter list built at run time. Pass it in place of the arguments of `query` or `execute`.
class parameters {
 public:
  template <class T>
  parameters& add(const T& item) {
    detail::put(bytes_, item);
    ++size_;
    return *this;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::string_view bytes() const { return bytes_.view(); }

 private:
  detail::buffer bytes_;
  std::size_t size_ = 0;
};

}  // namespace larder
