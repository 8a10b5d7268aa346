#pragma once

// SQL values in JSON. Integers, finite doubles, booleans, UTF-8 text and null are themselves. The
// rest are {"blob": "00ff"}, {"text": "fffe"} and {"real": "inf"}.

#include <larder/larder.hpp>

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <string_view>

namespace tool {

bool is_utf8(std::string_view text);
std::string to_hex(std::string_view bytes);

nlohmann::ordered_json to_json(const larder::value& cell);

/// Throws `larder::usage_error` for what is none of the forms above.
void add_parameter(larder::parameters& to, const nlohmann::json& given);

}  // namespace tool
