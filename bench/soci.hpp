#pragma once

#include "data.hpp"

#include <cstdint>
#include <string>

namespace bench::drop_in {

/// The drop-in backend's cases on one database. `prefix` starts each label.
void add_all(const std::string& prefix, const dataset& (*data)(), store kind, std::int64_t keys,
             bool has_goals);

}  // namespace bench::drop_in
