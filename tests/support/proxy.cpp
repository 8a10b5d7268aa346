#include "support/proxy.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <vector>

namespace support {
namespace {

bool has_news(const socket& from) {
  pollfd watched{from.descriptor(), POLLIN, 0};
  return poll(&watched, 1, 0) > 0;
}

/// What has arrived, without waiting.
std::string take_from(const socket& peer, bool& has_left) {
  if (has_left || !has_news(peer)) return {};
  std::string bytes = peer.receive();
  has_left = bytes.empty();
  return bytes;
}

/// Sends as much as fits without waiting, since the peer may be frozen.
void pass_to(const socket& peer, std::string& bytes) {
  if (bytes.empty()) return;
  const ssize_t sent =
      send(peer.descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  if (sent >= 0 || errno != EAGAIN) bytes.erase(0, static_cast<std::size_t>(sent));
}

}  // namespace

proxy::proxy(std::string server)
    : address_{"127.0.0.1:" + std::to_string(listener_.port())},
      server_{std::move(server)},
      thread_{[this](const std::stop_token& stop) { serve(stop); }} {}

void proxy::set(mode next) {
  const std::lock_guard held{lock_};
  mode_ = next;
  trigger_.clear();
  if (next == mode::hang_up) hang_up();
}

void proxy::impersonate(std::string canned_reply) {
  const std::lock_guard held{lock_};
  mode_ = mode::impersonate;
  canned_reply_ = std::move(canned_reply);
}

void proxy::set_on(std::string text, mode next) {
  const std::lock_guard held{lock_};
  trigger_ = std::move(text);
  triggered_mode_ = next;
}

proxy::mode proxy::current() const {
  const std::lock_guard held{lock_};
  return mode_;
}

void proxy::delay_replies(std::chrono::microseconds delay) {
  const std::lock_guard held{lock_};
  delay_ = delay;
}

void proxy::point_at(std::string server) {
  const std::lock_guard held{lock_};
  server_ = std::move(server);
  hang_up();
}

// Only the proxy's thread closes descriptors, since it may be polling them.
void proxy::hang_up() {
  for (connection& each : connections_) {
    shutdown(each.client.descriptor(), SHUT_RDWR);
    shutdown(each.server.descriptor(), SHUT_RDWR);
  }
}

void proxy::serve(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    wait_for_traffic();
    const std::lock_guard held{lock_};
    if (has_news(listener_)) {
      connection opened{listener_.accept(), socket::connect_to(server_)};
      if (opened.client && opened.server) connections_.push_back(std::move(opened));
    }
    connections_.remove_if([this](connection& each) { return !relay(each); });
  }
}

void proxy::wait_for_traffic() const {
  std::vector<pollfd> watched{{listener_.descriptor(), POLLIN, 0}};
  for (const connection& each : connections_) {
    if (!each.client_left) watched.push_back({each.client.descriptor(), POLLIN, 0});
    if (!each.server_left) watched.push_back({each.server.descriptor(), POLLIN, 0});
  }
  constexpr int milliseconds_to_notice_a_new_mode = 5;
  poll(watched.data(), watched.size(), milliseconds_to_notice_a_new_mode);
}

/// False once the connection is over.
bool proxy::relay(connection& each) {
  const std::string request = take_from(each.client, each.client_left);
  if (!trigger_.empty() && request.find(trigger_) != std::string::npos) {
    trigger_.clear();
    mode_ = triggered_mode_;
  }
  if (mode_ == mode::hang_up) return false;
  if (mode_ != mode::impersonate) {
    each.requests += request;
  } else if (!request.empty()) {
    each.replies += canned_reply_;
  }
  each.replies += take_from(each.server, each.server_left);

  if (mode_ != mode::hold_requests) pass_to(each.server, each.requests);
  if (!each.replies.empty()) std::this_thread::sleep_for(delay_);
  if (mode_ != mode::hold_replies) pass_to(each.client, each.replies);
  return !(each.client_left && each.requests.empty()) &&
         !(each.server_left && each.replies.empty());
}

}  // namespace support
