#pragma once

#include <larder/stats.hpp>

#include <nlohmann/json_fwd.hpp>

#include <cstddef>

namespace tool {

/// The totals, the `top` statements by time saved and spent, and why reads bypassed the cache.
void print_report(const larder::statistics& all, std::size_t top);

/// Adds the totals and all statements, in the same order.
void add_report(nlohmann::ordered_json& to, const larder::statistics& all);

}  // namespace tool
