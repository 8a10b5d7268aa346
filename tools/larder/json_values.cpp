#include "json_values.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <charconv>
#include <cmath>

namespace tool {
namespace {

[[noreturn]] void refuse(const larder::parameters& so_far, std::string_view why) {
  throw larder::usage_error{fmt::format("parameter {} {}", so_far.size() + 1, why)};
}

std::string from_hex(const larder::parameters& so_far, std::string_view digits) {
  std::string bytes;
  for (; !digits.empty(); digits.remove_prefix(2)) {
    unsigned char byte = 0;
    if (digits.size() < 2 ||
        std::from_chars(digits.data(), digits.data() + 2, byte, 16).ptr != digits.data() + 2) {
      refuse(so_far, "is not pairs of hexadecimal digits");
    }
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

void add_tagged(larder::parameters& to, std::string_view form, std::string_view text) {
  if (form == "blob") {
    to.add(larder::value::of_blob(from_hex(to, text)));
  } else if (form == "text") {
    to.add(from_hex(to, text));
  } else if (form == "real") {
    double number = 0;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (problem != std::errc{} || end != text.data() + text.size()) refuse(to, "is not a real");
    to.add(number);
  } else {
    refuse(to, "is an object whose key is not blob, text or real");
  }
}

}  // namespace

bool is_utf8(std::string_view text) {
  if (std::ranges::all_of(text,
                          [](char byte) { return static_cast<unsigned char>(byte) < 0x80; })) {
    return true;
  }
  try {
    (void)nlohmann::json(text).dump();
    return true;
  } catch (const nlohmann::json::type_error&) {
    return false;
  }
}

std::string to_hex(std::string_view bytes) {
  const auto* first = reinterpret_cast<const unsigned char*>(bytes.data());
  return fmt::format("{:02x}", fmt::join(first, first + bytes.size(), ""));
}

nlohmann::ordered_json to_json(const larder::value& cell) {
  switch (cell.type()) {
    case larder::kind::null:
      return nullptr;
    case larder::kind::boolean:
      return cell.integer() != 0;
    case larder::kind::integer:
      return cell.integer();
    case larder::kind::real:
      if (std::isfinite(cell.real())) return cell.real();
      return {{"real", std::isnan(cell.real()) ? "nan" : fmt::format("{}", cell.real())}};
    case larder::kind::blob:
      return {{"blob", to_hex(cell.bytes())}};
    default:
      if (is_utf8(cell.bytes())) return cell.bytes();
      return {{"text", to_hex(cell.bytes())}};
  }
}

void add_parameter(larder::parameters& to, const nlohmann::json& given) {
  if (given.is_null()) {
    to.add(nullptr);
  } else if (given.is_boolean()) {
    to.add(given.get<bool>());
  } else if (given.is_number_unsigned()) {
    to.add(given.get<std::uint64_t>());
  } else if (given.is_number_integer()) {
    to.add(given.get<std::int64_t>());
  } else if (given.is_number_float()) {
    to.add(given.get<double>());
  } else if (given.is_string()) {
    to.add(given.get_ref<const std::string&>());
  } else if (given.is_object() && given.size() == 1 && given.front().is_string()) {
    add_tagged(to, given.begin().key(), given.front().get_ref<const std::string&>());
  } else {
    refuse(to, R"(must be a number, a string, a boolean, null, or like {"blob": "00ff"})");
  }
}

}  // namespace tool
