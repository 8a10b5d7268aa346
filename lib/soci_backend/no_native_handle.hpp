#pragma once

#include <array>

namespace larder::soci_backend {

/// The first member of a class that a program may wrongly cast to a native backend's. It covers the
/// place of `conn_`, `stmt_` and `result_`, so such code finds a null handle rather than a wild
/// one.
struct no_native_handle {
  std::array<const void*, 6> nulls{};
};

}  // namespace larder::soci_backend
