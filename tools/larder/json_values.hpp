#pragma once

// SQL values in JSON. Integers, finite doubles, booleans, UTF-8 text and null are themselves. The
// rest are {"blob": "00ff"}, {"text": "fffe"} and {"real": "inf"}.

#include <larder/convert.hpp>

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <string_view>

namespace tool {

std::string to_hex(std::string_view bytes);

/// The shortest text that reads back as the same double, and never as an integer.
std::string to_text(double real);

/// On one line, with U+FFFD for what is not UTF-8.
std::string dump(const nlohmann::ordered_json& document);

/// A JSON string, likewise.
void append_quoted(std::string& to, std::string_view text);

void append_json(std::string& to, const larder::value& cell);

/// Adds the value written `{form: text}`. Throws `larder::usage_error` if there is none.
void add_tagged(larder::parameters& to, std::string_view form, std::string_view text);

/// Throws `larder::usage_error` about the parameter after those in `so_far`.
[[noreturn]] void refuse_parameter(const larder::parameters& so_far, std::string_view why);

}  // namespace tool
