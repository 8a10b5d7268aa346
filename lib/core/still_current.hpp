#pragma once

#include "cache/counter.hpp"
#include "core/context.hpp"
#include "core/protocol.hpp"

#include <span>

namespace larder::core {

bool same_generations(std::span<const cache::dependency> left,
                      std::span<const cache::dependency> right);

/// Whether no write has ended any of `dependencies` between the two views.
bool still_current(context& database, const view& since, const view& now,
                   std::span<const cache::dependency> dependencies);

}  // namespace larder::core
