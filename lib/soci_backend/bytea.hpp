#pragma once

// SOCI has no way to bind bytes on PostgreSQL, so programs spell them out in a string as the server
// would. larder takes a string for a `bytea` as it is, so those spellings are read here.

#include <larder/detail/buffer.hpp>

#include "soci_backend/link.hpp"

#include <cstddef>

namespace larder::soci_backend {

/// Turns into a blob each argument in `request`, from `start` on, that is for a `bytea` and is in
/// its hex or escape form. Throws `conversion_error` for one with any other backslash.
void decode_bytea_arguments(link& source, const parsed_query& query, detail::buffer& request,
                            std::size_t start);

}  // namespace larder::soci_backend
