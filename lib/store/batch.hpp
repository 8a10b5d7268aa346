#pragma once

#include "store/cluster.hpp"
#include "store/link.hpp"
#include "store/receipt.hpp"

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace larder::store {

/// Commands and gets for one fleet, sent together: one round trip to each server involved, all at
/// once, for every 500 keys. On each server the commands run first, in order; servers keep no order
/// among themselves.
class batch {
 public:
  batch(cluster& servers, const fleet& members);

  void send(std::uint64_t placement, command order);
  void send_to_all(const command& order);

  /// Returns the number under which the answer will be found.
  std::size_t get(std::uint64_t placement, std::string key);
  item& operator[](std::size_t number) { return items_[number]; }

  /// True if every server applied its commands, answered, and still holds the fleet's token. Only
  /// then does a key that was not found count as absent. A counter that a server could not be shown
  /// to have incremented is deleted instead.
  [[nodiscard]] bool run();

  /// Like `run`, for gets of items that prove themselves. It does not ask for the token, so a key
  /// that was not found may be there.
  [[nodiscard]] bool run_unproven() {
    asks_for_token_ = false;
    return run();
  }

  /// Like `run`, but does not wait for the servers if there is little to send. Not for `incr`.
  void post();

 private:
  /// One server's share, sent in waves that cannot fill a socket buffer.
  struct lane {
    std::vector<command> commands;
    std::vector<std::size_t> gets;
    std::size_t commands_done = 0;
    std::size_t gets_done = 0;

    std::size_t wave_commands = 0;
    std::vector<item*> wave_items;  // the token last
    item token;
    std::unique_ptr<receipt> increments;  // null if the wave has none
    std::unique_ptr<link> connection;
    bool reused = false;
    bool sent = false;

    [[nodiscard]] std::span<const command> wave() const {
      return std::span{commands}.subspan(commands_done, wave_commands);
    }
  };

  void plan_wave(lane& share);
  [[nodiscard]] bool connect(std::size_t member);
  static bool send_wave(lane& share, bool again);
  bool finish_wave(std::size_t member);
  void give_up(std::size_t member);

  cluster& servers_;
  const fleet& fleet_;
  std::vector<lane> lanes_;
  std::vector<item> items_;
  bool asks_for_token_ = true;
};

}  // namespace larder::store
