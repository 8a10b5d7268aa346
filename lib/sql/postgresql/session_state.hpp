#pragma once

#include "sql/connection.hpp"
#include "sql/postgresql/catalog.hpp"
#include "sql/postgresql/line.hpp"
#include "sql/postgresql/wording.hpp"

#include <map>
#include <optional>
#include <set>
#include <string>

namespace larder::sql::postgresql {

/// What one connection holds that another may not: its role and settings, temporary objects,
/// prepared statements, cursors, channels and advisory locks.
class session_state {
 public:
  explicit session_state(line& on) : line_{on}, reported_{read_reported()} {}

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

  /// Whether something has run that may have set a setting whose name is not known.
  [[nodiscard]] bool may_be_incomplete() const { return may_be_incomplete_; }

  /// Whether the server changed it, by reloading its configuration, while it had nothing of a
  /// user's. Such a connection is better replaced, which lets the whole pool follow.
  [[nodiscard]] bool has_drifted() const { return has_drifted_; }

 private:
  [[nodiscard]] std::uint64_t read_reported() const;
  void watch(const std::set<std::string>& settings);

  line& line_;
  std::uint64_t reported_;
  connection_state last_;
  std::optional<std::uint64_t> first_digest_;
  bool may_have_changed_ = true;
  bool has_drifted_ = false;
  bool may_hold_locks_ = false;
  bool may_be_incomplete_ = false;

  /// The server cannot list custom settings, so each is watched from when it is first named. Only
  /// a change from the value that it had then counts.
  std::map<std::string, std::string> watched_;
  std::set<std::string> set_locally_;  // by SET LOCAL, in this transaction

  // Of the latest catalog.
  std::string fingerprint_;
  bool watches_catalog_ = false;
  bool has_run_code_ = false;
};

}  // namespace larder::sql::postgresql
