#pragma once

#include <functional>
#include <string>

namespace soci {
class session;
}

namespace support {

/// An `on_connect` that gives SQLite a function of no arguments, and calls it deterministic whether
/// or not it is. If `body` throws, the statement fails.
std::function<void(soci::session&)> sql_function(std::string name, std::function<int()> body);

}  // namespace support
