#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace larder {

/// `time` is text in UTC made from a time point. Only parameters have it.
enum class kind : std::uint8_t { null, boolean, integer, real, text, blob, time };

/// Binary data: a BLOB on SQLite, a bytea on PostgreSQL.
using blob = std::vector<std::byte>;

/// One SQL value. It is a view: text and blobs point into the row or buffer that it came from.
class value {
 public:
  constexpr value() = default;

  static constexpr value of_boolean(bool truth) { return {kind::boolean, truth ? 1 : 0}; }
  static constexpr value of_integer(std::int64_t number) { return {kind::integer, number}; }
  static constexpr value of_real(double number) {
    return {kind::real, std::bit_cast<std::int64_t>(number)};
  }
  static constexpr value of_text(std::string_view text) { return {kind::text, text}; }
  static constexpr value of_blob(std::string_view bytes) { return {kind::blob, bytes}; }
  static constexpr value of_time(std::string_view text) { return {kind::time, text}; }

  [[nodiscard]] constexpr kind type() const { return type_; }
  [[nodiscard]] constexpr bool is_null() const { return type_ == kind::null; }

  /// For an integer or a boolean.
  [[nodiscard]] constexpr std::int64_t integer() const { return word_; }
  /// For a real.
  [[nodiscard]] constexpr double real() const { return std::bit_cast<double>(word_); }
  /// For text, a blob or a time; empty for the rest.
  [[nodiscard]] constexpr std::string_view bytes() const {
    return {data_, type_ >= kind::text ? static_cast<std::size_t>(word_) : 0};
  }

  /// Same kind and same bits, so a NaN equals itself and 1 does not equal 1.0.
  friend constexpr bool operator==(const value& left, const value& right) {
    return left.type_ == right.type_ && left.word_ == right.word_ && left.bytes() == right.bytes();
  }

 private:
  constexpr value(kind type, std::int64_t word) : word_{word}, type_{type} {}
  constexpr value(kind type, std::string_view bytes)
      : data_{bytes.data()}, word_{static_cast<std::int64_t>(bytes.size())}, type_{type} {}

  const char* data_ = nullptr;
  std::int64_t word_ = 0;
  kind type_ = kind::null;
};

}  // namespace larder
