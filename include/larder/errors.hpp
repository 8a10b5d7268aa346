#pragma once

#include <larder/export.hpp>

#include <soci/error.h>

namespace larder {

/// The base of all that larder itself reports. The database's errors stay SOCI's own types, so one
/// `catch (const soci::soci_error&)` takes both.
class LARDER_API error : public soci::soci_error {
 public:
  using soci::soci_error::soci_error;
};

/// The call cannot work as written: a bad URL, option or parameter list, or input past a limit.
class LARDER_API usage_error : public error {
 public:
  using error::error;
};

/// A mapping, tuple or scalar does not match the table or the columns of the result.
class LARDER_API mapping_error : public error {
 public:
  using error::error;
};

/// A value does not fit its member, or the database cannot hold it.
class LARDER_API conversion_error : public error {
 public:
  using error::error;
};

/// `one()` or `maybe_one()` found another number of rows.
class LARDER_API row_count_error : public error {
 public:
  using error::error;
};

/// The transaction was rolled back and nothing in it holds. Run it again from the start.
class LARDER_API transaction_aborted : public error {
 public:
  using error::error;
};

/// The connection was lost after the commit was sent, so it may or may not hold. Look in the
/// database before running the transaction again. The cache is right either way.
class LARDER_API commit_unknown : public error {
 public:
  using error::error;
};

/// No pooled connection came free in time. Try again, or raise `options::pool_size`.
class LARDER_API pool_timeout : public error {
 public:
  using error::error;
};

/// `invalidate_namespace` could not reach every server. Call it again; until it returns, other
/// processes may serve the namespace's old entries.
class LARDER_API cache_error : public error {
 public:
  using error::error;
};

}  // namespace larder
