#include "json_values.hpp"

#include <larder/errors.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace tool {
namespace {

bool needs_no_escape(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  });
}

void append_tagged(std::string& to, std::string_view form, std::string_view text) {
  to.append("{\"").append(form).append("\":\"").append(text).append("\"}");
}

void append_text(std::string& to, std::string_view text) {
  if (needs_no_escape(text)) {
    to.append(1, '"').append(text).append(1, '"');
    return;
  }
  try {
    to += nlohmann::ordered_json(text).dump();
  } catch (const nlohmann::json::type_error&) {
    append_tagged(to, "text", to_hex(text));
  }
}

std::string from_hex(const larder::parameters& so_far, std::string_view digits) {
  std::string bytes;
  bytes.reserve(digits.size() / 2);
  for (; !digits.empty(); digits.remove_prefix(2)) {
    unsigned char byte = 0;
    if (digits.size() < 2 ||
        std::from_chars(digits.data(), digits.data() + 2, byte, 16).ptr != digits.data() + 2) {
      refuse_parameter(so_far, "is not pairs of hexadecimal digits");
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  text.reserve(bytes.size() * 2);
  for (const char each : bytes) {
    const auto byte = static_cast<unsigned char>(each);
    text += digits[byte >> 4U];
    text += digits[byte & 15U];
  }
  return text;
}

std::string to_text(double real) {
  if (std::isnan(real)) return "nan";
  std::string text = fmt::format("{}", real);
  if (text.find_first_of(".en") == std::string::npos) text += ".0";
  return text;
}

std::string dump(const nlohmann::ordered_json& document) {
  return document.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

void append_quoted(std::string& to, std::string_view text) {
  needs_no_escape(text) ? append_text(to, text) : void(to += dump(text));
}

void append_json(std::string& to, const larder::value& cell) {
  switch (cell.type()) {
    case larder::kind::null:
      to += "null";
      break;
    case larder::kind::boolean:
      to += cell.integer() != 0 ? "true" : "false";
      break;
    case larder::kind::integer:
      to += std::to_string(cell.integer());
      break;
    case larder::kind::real:
      if (!std::isfinite(cell.real())) return append_tagged(to, "real", to_text(cell.real()));
      to += to_text(cell.real());
      break;
    case larder::kind::blob:
      return append_tagged(to, "blob", to_hex(cell.bytes()));
    default:
      return append_text(to, cell.bytes());
  }
}

void add_tagged(larder::parameters& to, std::string_view form, std::string_view text) {
  if (form == "blob") {
    to.add(larder::value::of_blob(from_hex(to, text)));
  } else if (form == "text") {
    to.add(from_hex(to, text));
  } else if (form == "real") {
    double number = 0;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (problem != std::errc{} || end != text.data() + text.size()) {
      refuse_parameter(to, "is not a real");
    }
    to.add(number);
  } else {
    refuse_parameter(to, "is an object whose key is not blob, text or real");
  }
}

void refuse_parameter(const larder::parameters& so_far, std::string_view why) {
  throw larder::usage_error{fmt::format("parameter {} {}", so_far.size() + 1, why)};
}

}  // namespace tool
