#pragma once

// The cache for programs that are written on plain SOCI.

#include <larder/database.hpp>
#include <larder/detail/function_ref.hpp>
#include <larder/errors.hpp>
#include <larder/export.hpp>

#include <soci/soci.h>

namespace larder {

/// A SOCI backend on `db`: `soci::session sql{larder::backend(db), ""};`. Each session is one
/// connection. Its reads are cached and its writes invalidate, as `db`'s own do.
///
/// The connect string must be empty, since `db` already names the database. An open session keeps
/// the database open. The reference is valid for ever, but opening or reconnecting a session
/// throws `usage_error` once the database has closed.
LARDER_API const soci::backend_factory& backend(const database& db);

/// Calls `use` with the session of the real backend beneath `sql`, on the same connection and in
/// the same transaction. That is the one whose `get_backend()` may be cast. Nothing read through it
/// is cached, and what is written through it is noticed, at the price of emptying the cache.
///
/// Do not use `sql` during the call, nor the native session after it. If `sql` is not on larder's
/// backend, `use` gets `sql` itself.
LARDER_API void with_native(soci::session& sql, detail::function_ref<void(soci::session&)> use);

}  // namespace larder
