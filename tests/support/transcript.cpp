#include "support/transcript.hpp"

#include <fmt/core.h>

#include <utility>

namespace support {

std::string literal(const larder::value& cell) {
  using larder::kind;
  if (cell.is_null()) return "NULL";
  if (cell.type() == kind::boolean) return cell.integer() != 0 ? "TRUE" : "FALSE";
  if (cell.type() == kind::integer) return std::to_string(cell.integer());
  if (cell.type() == kind::real) return fmt::format("{:#}", cell.real());
  const bool is_blob = cell.type() == kind::blob;
  std::string text = is_blob ? "x'" : "'";
  for (const char byte : cell.bytes()) {
    if (is_blob) {
      text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    } else {
      text.append(byte == '\'' ? 2 : 1, byte);
    }
  }
  return text + '\'';
}

std::string transcript(const larder::rows<larder::row>& rows) {
  std::string text;
  for (const larder::row& each : rows) {
    const char* separator = text.empty() ? "" : "; ";
    for (const larder::value& cell : each) text += std::exchange(separator, ",") + literal(cell);
  }
  return text;
}

}  // namespace support
