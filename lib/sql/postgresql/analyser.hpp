#pragma once

#include "sql/connection.hpp"
#include "sql/postgresql/line.hpp"
#include "sql/postgresql/sampler.hpp"
#include "sql/postgresql/wording.hpp"

#include <span>

namespace larder::sql::postgresql {

/// Has the server parse a statement, in a transaction that is rolled back. The locks that this
/// takes name the tables, through views, rules and policies; the parse tree names the functions.
///
/// `on` must be idle, and `state` is the digest of its settings.
plan analyse(line& on, sampler& schema, std::uint64_t state, const statement& sql,
             const wording& words, std::span<const Oid> parameter_types);

}  // namespace larder::sql::postgresql
