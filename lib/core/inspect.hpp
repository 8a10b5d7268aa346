#pragma once

#include <larder/inspection.hpp>

#include "core/caller.hpp"
#include "core/writes.hpp"

#include <string_view>

namespace larder::core {

explanation explain(caller& from, const bound_sql& sql);
cache_status status(caller& from);

}  // namespace larder::core
