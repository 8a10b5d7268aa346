#pragma once

#include "support/socket.hpp"

#include <chrono>
#include <cstdint>
#include <list>
#include <mutex>
#include <string>
#include <thread>

namespace support {

/// Stands on loopback between some clients and one server, and plays a faulty network.
class proxy {
 public:
  enum class mode : std::uint8_t {
    pass,
    hang_up,        ///< Ends every connection, old or new. What was held is lost.
    hold_requests,  ///< Silent. `pass` delivers what was held, even if its client has gone.
    hold_replies,   ///< The server acts, and its replies are late.
    impersonate,    ///< The server hears nothing, and each request gets the canned reply.
  };

  /// `server` is `127.0.0.1:port` or a socket's path.
  explicit proxy(std::string server);

  [[nodiscard]] const std::string& address() const { return address_; }

  /// Holds for every byte that moves after the call.
  void set(mode next);
  void impersonate(std::string canned_reply);

  /// Changes mode as soon as a request with `text` in it arrives, and before it is passed on.
  void set_on(std::string text, mode next);
  [[nodiscard]] mode current() const;

  /// Makes every reply at least this late, as from a distant server.
  void delay_replies(std::chrono::microseconds delay);

  /// Ends all connections, and sends later ones to another server.
  void point_at(std::string server);

 private:
  struct connection {
    socket client;
    socket server;
    std::string requests{};
    std::string replies{};
    bool client_left = false;
    bool server_left = false;
  };

  void serve(const std::stop_token& stop);
  void wait_for_traffic() const;
  bool relay(connection& each);
  void hang_up();

  const socket listener_ = socket::listen_on_loopback();
  const std::string address_;

  mutable std::mutex lock_;
  std::string server_;
  mode mode_ = mode::pass;
  std::string canned_reply_;
  std::chrono::microseconds delay_{0};
  std::string trigger_;
  mode triggered_mode_ = mode::pass;
  std::list<connection> connections_;
  std::jthread thread_;
};

}  // namespace support
