#pragma once

#include "core/caller.hpp"

#include <optional>
#include <string_view>

namespace larder::core {

void invalidate_namespace(caller& from, std::string_view name);

/// Everything, if there is no `table`.
void invalidate_table(caller& from, std::optional<std::string_view> table);

}  // namespace larder::core
