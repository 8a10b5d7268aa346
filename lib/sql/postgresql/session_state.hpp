#pragma once

#include "sql/connection.hpp"
#include "sql/postgresql/catalog.hpp"
#include "sql/postgresql/line.hpp"
#include "sql/postgresql/setting_watch.hpp"
#include "sql/postgresql/wording.hpp"

#include <optional>

namespace larder::sql::postgresql {

/// What one connection holds that another may not: its role and settings, temporary objects,
/// prepared statements, cursors, channels and advisory locks.
class session_state {
 public:
  explicit session_state(line& on) : line_{on}, settings_{on}, reported_{read_reported()} {}

  /// Before each statement that is not proven to only read.
  void expect(const wording& words, std::string_view arguments, const catalog& names);

  /// Takes note of the latest catalog.
  void follow(const catalog& names);

  /// Something ran that larder did not see.
  void doubt();

  /// Whether the time zone or another setting that parsing uses has changed since the last call.
  /// The server reports those unasked.
  bool parsing_has_changed();

  /// Costs a round trip only after a statement that may have changed it.
  connection_state current();

  /// Whether it may hold something that `current` cannot see.
  [[nodiscard]] bool may_be_incomplete() const { return hides_ || settings_.has_lost_track(); }

  /// Whether the server changed it, by reloading its configuration, while it had nothing of a
  /// user's. Such a connection is better replaced, which lets the whole pool follow.
  [[nodiscard]] bool has_drifted() const { return has_drifted_; }

 private:
  [[nodiscard]] std::uint64_t read_reported() const;

  line& line_;
  setting_watch settings_;
  std::uint64_t reported_;
  connection_state last_;
  std::optional<std::uint64_t> first_digest_;
  bool may_have_changed_ = true;
  bool has_drifted_ = false;
  bool may_hold_locks_ = false;
  bool hides_ = false;

  // Of the latest catalog's routines.
  std::optional<std::uint64_t> routines_digest_;
  bool has_run_code_ = false;
};

}  // namespace larder::sql::postgresql
