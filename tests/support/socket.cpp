#include "support/socket.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <system_error>

namespace support {
namespace {

sockaddr_in loopback(int port) {
  return {AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}, {}};
}

int without_delay(int descriptor) {
  const int on = 1;
  setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return descriptor;
}

}  // namespace

socket::~socket() {
  if (descriptor_ >= 0) close(descriptor_);
}

socket socket::connect_to(const std::string& address) {
  const auto dial = [](int family, const auto& peer) {
    socket opened{without_delay(::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0))};
    const bool connected =
        connect(opened.descriptor_, reinterpret_cast<const sockaddr*>(&peer), sizeof peer) == 0;
    return connected ? std::move(opened) : socket{};
  };
  if (!address.starts_with('/')) {
    return dial(AF_INET, loopback(std::stoi(address.substr(address.find(':') + 1))));
  }
  sockaddr_un peer{AF_UNIX, {}};
  address.copy(peer.sun_path, sizeof peer.sun_path - 1);
  return dial(AF_UNIX, peer);
}

socket socket::listen_on_loopback() {
  socket opened{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  const sockaddr_in any_port = loopback(0);
  if (bind(opened.descriptor_, reinterpret_cast<const sockaddr*>(&any_port), sizeof any_port) !=
          0 ||
      listen(opened.descriptor_, SOMAXCONN) != 0) {
    throw std::system_error{errno, std::generic_category(), "listen"};
  }
  return opened;
}

socket socket::accept() const {
  return socket{without_delay(accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC))};
}

std::uint16_t socket::port() const {
  sockaddr_in own{};
  socklen_t size = sizeof own;
  getsockname(descriptor_, reinterpret_cast<sockaddr*>(&own), &size);
  return ntohs(own.sin_port);
}

bool socket::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent <= 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
  return true;
}

std::string socket::receive() const {
  std::array<char, 65536> bytes;
  const ssize_t count = recv(descriptor_, bytes.data(), bytes.size(), 0);
  return {bytes.data(), count > 0 ? static_cast<std::size_t>(count) : 0};
}

}  // namespace support
