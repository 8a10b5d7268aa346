#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tool {

inline constexpr std::size_t longest_line = std::size_t{128} << 20U;

/// The lines of a file or a pipe, each as soon as it has arrived.
class line_reader {
 public:
  /// `-` is standard input.
  explicit line_reader(const std::string& path);
  line_reader(const line_reader&) = delete;
  line_reader& operator=(const line_reader&) = delete;
  ~line_reader();

  /// The next line without its end, valid until the next call. A CR before the LF is part of the
  /// end if the first line has one, and otherwise data. Throws `larder::usage_error` as soon as a
  /// line passes `longest_line`; the next call goes on after that line.
  std::optional<std::string_view> next();

  /// Has `next` give the last line again.
  void put_back() { repeat_ = true; }

  /// Whether `next` is likely to return without waiting for the writer.
  [[nodiscard]] bool has_more_ready() const;

  /// Of the last line, from 1.
  [[nodiscard]] std::size_t number() const { return number_; }

  /// From 0 to 1. Nothing for a pipe.
  [[nodiscard]] std::optional<double> share_read() const;

 private:
  bool read_more();
  std::string_view trimmed(std::string_view line);

  std::string path_;
  int descriptor_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::string_view last_;
  std::size_t number_ = 0;
  std::uint64_t bytes_read_ = 0;
  bool crlf_ = false;
  bool skipping_ = false;
  bool repeat_ = false;
};

}  // namespace tool
