#pragma once

#include "soci_backend/flavour.hpp"
#include "soci_backend/result.hpp"

#include <vector>

namespace larder::soci_backend {

/// The types that `soci::row` gives the columns of a result that has just been run. They are the
/// native backend's, or wider where those would damage one of the values at hand.
std::vector<column_type> types_for_row(const result& rows, const flavour& habits);

}  // namespace larder::soci_backend
