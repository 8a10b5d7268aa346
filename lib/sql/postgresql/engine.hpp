#pragma once

#include "sql/engine.hpp"

#include <memory>
#include <string_view>

namespace larder::sql::postgresql {

/// `rest` is the URL after its scheme. Throws `usage_error` if larder is not installed there.
std::unique_ptr<sql::engine> open(std::string_view rest, const engine_settings& settings);

void install(std::string_view rest, installation change);

}  // namespace larder::sql::postgresql
