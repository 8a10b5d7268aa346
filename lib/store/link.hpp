#pragma once

#include "store/address.hpp"

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct memcached_result_st;
struct memcached_st;

namespace larder::store {

/// `renew` is a `set` of a value that the key must never be given twice.
enum class verb : std::uint8_t { set, renew, add, cas, incr, remove };

struct command {
  verb action;
  std::string key;
  std::string value{};
  std::uint32_t ttl = 0;  ///< Seconds, up to 30 days; zero for no end.
  std::uint64_t cas = 0;
};

/// A key that was asked for, and what the server said of it.
struct item {
  std::string key;
  std::string value{};
  std::uint64_t cas = 0;
  bool found = false;
};

/// One connection to one server, for one thread at a time. Commands ask for no reply, so that they
/// and a get behind them take one round trip; the get's answer shows that they were applied.
///
/// A call that returns false leaves the connection in an unknown state: destroy the link.
class link {
 public:
  link(const address& where, std::chrono::milliseconds timeout);
  link(const link&) = delete;
  link& operator=(const link&) = delete;
  ~link();

  /// A set or a delete is held back, to go out with the next other command, `ask` or `flush`.
  [[nodiscard]] bool send(const command& order);
  [[nodiscard]] bool flush();

  /// `ask` sends the get and `collect` waits for it, so that several servers can work at once.
  [[nodiscard]] bool ask(std::span<item* const> items);
  [[nodiscard]] bool collect(std::span<item* const> items);

  /// The server's largest item, or the usual 1 MiB if it does not say.
  std::size_t item_limit();

  [[nodiscard]] bool timed_out() const { return timed_out_; }
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  bool fail(int code);

  memcached_st* handle_;

  // Kept between gets, to spare allocations.
  std::vector<const char*> keys_;
  std::vector<std::size_t> key_sizes_;
  std::unique_ptr<memcached_result_st> result_;

  std::chrono::milliseconds timeout_;
  std::chrono::steady_clock::time_point began_{};
  bool timed_out_ = false;
  std::string problem_;
};

}  // namespace larder::store
