#pragma once

// The fence is an advisory lock for each table, with the keys (1818325604, its OID). The OID zero
// stands for the schema. Where there is a $1, it is an array of OIDs.

#include <libpq-fe.h>

#include <string_view>

namespace larder::sql::postgresql {

inline constexpr Oid whole_schema = 0;

/// Writers share the fence, and hold it until their transaction ends.
inline constexpr std::string_view take_fences =
    "SELECT count(pg_advisory_xact_lock_shared(1818325604, id::int4)) AS larder_fenced "
    "FROM unnest($1::oid[]) AS id";

/// The schema's fence for a statement that commits by itself. It outlasts transactions, until it is
/// released or the connection ends.
inline constexpr std::string_view take_lasting_fence =
    "SELECT pg_advisory_lock_shared(1818325604, 0) AS larder_fenced";
inline constexpr std::string_view release_lasting_fence =
    "SELECT pg_advisory_unlock_shared(1818325604, 0) AS larder_unfenced";

/// True if each table was, at some moment, free of writers. Run it as a transaction of its own: in
/// the query's, the snapshot would precede it, and holding it could deadlock with TRUNCATE.
///
/// Only a probe holds the lock exclusively, so a share that is refused also proves that no writer
/// has one. Without that, readers would keep each other from storing.
inline constexpr std::string_view probe_fences =
    "SELECT coalesce(bool_and(pg_try_advisory_xact_lock(1818325604, id::int4) OR NOT "
    "pg_try_advisory_xact_lock_shared(1818325604, id::int4)), true) AND NOT pg_is_in_recovery() "
    "AS larder_unfenced FROM unnest($1::oid[]) AS id";

}  // namespace larder::sql::postgresql
