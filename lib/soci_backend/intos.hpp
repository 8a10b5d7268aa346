#pragma once

// What `into` is made of. Each takes its column from the result's current batch.

#include "soci_backend/flavour.hpp"
#include "soci_backend/result.hpp"

#include <memory>

namespace larder::soci_backend {

std::unique_ptr<soci::details::standard_into_type_backend> make_into(const result& rows,
                                                                     const flavour& habits);
std::unique_ptr<soci::details::vector_into_type_backend> make_vector_into(const result& rows,
                                                                          const flavour& habits);

}  // namespace larder::soci_backend
