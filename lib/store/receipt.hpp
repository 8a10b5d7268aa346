#pragma once

#include "store/link.hpp"

#include <span>
#include <string_view>
#include <vector>

namespace larder::store {

/// Proves that one wave's increments were applied, with no round trip of its own.
///
/// memcached must allocate to increment a number that is being sent to another client. If it has no
/// memory, it keeps the old number and tells a client that asked for no reply nothing. But every
/// change takes the server's next cas id. So the wave first stores a stamp, and a counter whose id
/// is then above the stamp's has changed since.
class receipt {
 public:
  receipt(std::string_view prefix, std::span<const command> wave);

  /// To be sent before the wave's commands.
  [[nodiscard]] const command& stamp() const { return stamp_; }

  /// Adds what must be read after them.
  void ask(std::vector<item*>& items);

  /// Adds a delete, which cannot fail, for each counter that may still have its old number.
  void remove_doubtful(std::vector<command>& commands) const;

 private:
  command stamp_;
  item stored_stamp_;
  std::vector<item> counters_;
};

}  // namespace larder::store
