#pragma once

#include <larder/inspection.hpp>

#include "base/events.hpp"
#include "store/address.hpp"
#include "store/link.hpp"

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace larder::store {

/// The servers that answer now, each known by the random token that it holds. A fleet never
/// changes: when a server leaves, returns or loses its token there is a new one, with a new id.
/// Keys carry that id, so no key ever fails over to another server.
struct fleet {
  struct member {
    std::size_t server;  ///< Its place among the configured addresses.
    std::string token;
    std::uint64_t seed;
  };

  std::vector<member> members;  ///< In order of token, so the list's order does not matter.
  std::uint64_t id = 0;
  std::size_t largest_value = 0;  ///< What every member can store under any key.
  bool whole = false;             ///< No configured server is missing.

  /// Which member holds what hashes to `placement`. A new member takes only its own share.
  [[nodiscard]] std::size_t member_for(std::uint64_t placement) const;
};

/// The configured memcached servers. One that fails is left out at once, and a background thread
/// brings it back when it answers again, so an outage costs callers one timeout.
class cluster {
 public:
  cluster(const std::vector<address>& addresses, std::string_view prefix,
          std::chrono::milliseconds timeout, base::events& events);
  cluster(const cluster&) = delete;
  cluster& operator=(const cluster&) = delete;
  ~cluster();

  /// Null while no server answers.
  [[nodiscard]] std::shared_ptr<const fleet> current() const;

  /// Asks each server now.
  std::vector<server_status> status();

 private:
  friend class batch;

  struct server {
    address where;
    std::string token{};  // empty while it is down
    std::size_t item_limit = 0;
    std::vector<std::unique_ptr<link>> idle{};
    std::vector<std::string> to_remove{};  // when it returns
  };

  std::unique_ptr<link> open(std::size_t index) const;
  /// Null if none is idle.
  std::unique_ptr<link> borrow(std::size_t index);
  void give_back(std::size_t index, std::unique_ptr<link> idle);

  /// Reads or seeds the server's token, and puts it in the fleet or leaves it out.
  void identify(std::size_t index);
  void leave_out(std::size_t index, std::string_view problem);
  [[nodiscard]] bool is_left_out(std::size_t index) const;
  /// A best effort, for a bounded number of keys.
  void remove_on_return(std::size_t index, const std::string& key);
  bool catch_up_on_removals(std::size_t index, link& connection);
  void form_fleet();
  void probe_until_stopped();

  std::string prefix_;
  std::string token_key_;
  std::chrono::milliseconds timeout_;
  base::events& events_;

  mutable std::mutex lock_;
  std::vector<server> servers_;
  std::shared_ptr<const fleet> fleet_;
  bool stopping_ = false;
  std::condition_variable wake_;
  std::thread prober_;
};

}  // namespace larder::store
