#pragma once

#include <larder/detail/function_ref.hpp>
#include <larder/query.hpp>

#include "core/context.hpp"
#include "soci_backend/flavour.hpp"
#include "soci_backend/parsed_query.hpp"
#include "soci_backend/request_set.hpp"
#include "sql/statement_cache.hpp"

#include <memory>
#include <string_view>
#include <vector>

namespace larder::soci_backend {

/// One session's way to the database. Its statements and blobs share it, since SOCI lets them
/// outlive `close` and `reconnect`.
class link {
 public:
  explicit link(std::shared_ptr<core::context> database);
  link(const link&) = delete;
  link& operator=(const link&) = delete;
  ~link() { close(); }

  /// Rolls back and hangs up.
  void close() noexcept;

  [[nodiscard]] const flavour& habits() const { return habits_; }

  /// For one call. Throws `usage_error` if the session is closed or lent.
  detail::route route() {
    if (needs_care_) take_care();
    return {database_.get(), talk_.get()};
  }

  /// Whether the connection was sound after its last use.
  bool is_connected();

  std::shared_ptr<const parsed_query> parse(std::string_view source);

  /// Runs one statement of the backend's own, past the cache.
  detail::row_set run(std::string_view text, std::string_view arguments = {});

  /// Calls `use` with the session beneath.
  void lend(detail::function_ref<void(soci::session&)> use);

  /// Requests that were too large to cache when they last ran. They stream from their first row.
  request_set& too_large() { return too_large_; }

  /// Holds a cursor of this connection until `finish` or `close`, after which others may be using
  /// the connection. Null for null.
  sql::cursor* hold(std::unique_ptr<sql::cursor> rest);
  void finish(const sql::cursor* rest) noexcept;

 private:
  void take_care();

  std::shared_ptr<core::context> database_;
  std::unique_ptr<core::conversation> talk_;
  std::vector<std::unique_ptr<sql::cursor>> cursors_;
  const flavour& habits_;
  sql::statement_cache<const parsed_query> parsed_;
  request_set too_large_;
  bool needs_care_ = false;  // It is closed, or has ever been lent.
  bool is_lent_ = false;
};

/// Of a result that has a row. It points into `rows`.
value first_cell(const detail::row_set& rows);

}  // namespace larder::soci_backend
