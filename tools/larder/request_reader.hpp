#pragma once

#include <larder/database.hpp>

#include "line_reader.hpp"
#include "request.hpp"
#include "statement_buffer.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>

namespace tool {

enum class input_format : std::uint8_t {
  script,
  json_lines,
  either,  ///< JSON lines if the first line that is no comment starts with a bracket.
};

/// The requests in a SQL script or in JSON lines, one at a time.
class request_reader {
 public:
  request_reader(line_reader& lines, const larder::database& db, input_format format)
      : lines_{lines}, statements_{db}, format_{format} {}

  /// Nothing at the end. Throws `larder::error` for a bad request. JSON lines go on after it; a
  /// script ends, since nothing tells where its next statement starts.
  std::optional<request> next();

  /// Where the last request, good or bad, starts.
  [[nodiscard]] std::size_t line() const { return line_; }

 private:
  std::optional<std::string_view> next_content();
  std::optional<request> next_statement();

  line_reader& lines_;
  statement_buffer statements_;
  input_format format_;
  std::size_t line_ = 0;
  bool ended_ = false;
};

}  // namespace tool
