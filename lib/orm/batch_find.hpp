#pragma once

#include <larder/detail/shape.hpp>

#include "orm/table.hpp"

#include <string_view>
#include <vector>

namespace larder::orm {

/// The row for each key in `keys`, or null, in that order. It shares `find`'s entries.
std::vector<detail::object> find_many(const table& source, std::string_view keys);

}  // namespace larder::orm
