#pragma once

#include <larder/detail/buffer.hpp>

#include "sql/postgresql/line.hpp"
#include "sql/postgresql/pipeline.hpp"

#include <map>
#include <set>
#include <string>

namespace larder::sql::postgresql {

/// The settings in which a connection differs from how it was opened. The server lists those that
/// it knows. It cannot list custom ones, so each of those is watched from before it is first set.
class setting_watch {
 public:
  using names = std::set<std::string>;

  explicit setting_watch(line& on) : line_{on} {}

  /// Before code that may set these custom settings for good.
  void watch(const names& settings);

  /// Before a statement that sets them until the transaction ends.
  void note_local(const names& settings) { local_.insert(settings.begin(), settings.end()); }
  void end_transaction() { local_.clear(); }

  /// `ask` outside a transaction, and give its answer to `put_changes`. The first answer says how
  /// the connection was opened.
  std::size_t ask(pipeline& commands) const;
  void put_changes(const result& answer, detail::buffer& out);

  /// Whether some setting may differ in a way that `put_changes` does not show.
  [[nodiscard]] bool has_lost_track() const { return has_lost_track_; }

 private:
  struct first_value {
    std::string text;
    bool is_from_opening = false;
  };

  void read_first_value(const std::string& name);

  line& line_;
  std::map<std::string, first_value, std::less<>> watched_;
  names local_;
  bool knows_opening_ = false;
  bool has_lost_track_ = false;
};

}  // namespace larder::sql::postgresql
