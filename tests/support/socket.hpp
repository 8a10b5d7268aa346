#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace support {

/// A blocking stream socket on this machine.
class socket {
 public:
  socket() = default;
  socket(socket&& other) noexcept : descriptor_{std::exchange(other.descriptor_, -1)} {}
  socket& operator=(socket&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~socket();

  /// `127.0.0.1:port` or a socket's path. Closed if nothing listens there.
  static socket connect_to(const std::string& address);

  /// On a free port of 127.0.0.1.
  static socket listen_on_loopback();
  [[nodiscard]] socket accept() const;

  explicit operator bool() const { return descriptor_ >= 0; }
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::uint16_t port() const;

  /// False if the peer has gone.
  [[nodiscard]] bool send(std::string_view bytes) const;

  /// What has arrived, waiting for some. Empty if the peer has gone.
  [[nodiscard]] std::string receive() const;

 private:
  explicit socket(int descriptor) : descriptor_{descriptor} {}

  int descriptor_ = -1;
};

inline std::uint16_t free_port() {
  return socket::listen_on_loopback().port();
}

}  // namespace support
