#pragma once

#include "support/process.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace support {

/// A real memcached of one's own, on loopback or a Unix socket.
class memcached_server {
 public:
  enum class transport { tcp, unix_socket };

  explicit memcached_server(std::vector<std::string> flags = {}, transport kind = transport::tcp);

  [[nodiscard]] const std::string& address() const { return address_; }

  /// `start` after `stop` gives an empty server at the same address.
  void start();
  void stop() { running_.reset(); }
  void restart();
  void freeze() const { running_->freeze(); }
  void thaw() const;

  /// Sends a command, and returns the reply up to and including `end`.
  std::string ask(std::string_view command, std::string_view end = "\r\n") const;

  void flush() const { ask("flush_all"); }
  void remove(const std::string& key) const { ask("delete " + key); }
  void set(const std::string& key, const std::string& value) const;
  [[nodiscard]] std::optional<std::string> get(const std::string& key) const;

  /// The keys that have `part` in them, sorted.
  [[nodiscard]] std::vector<std::string> keys(std::string_view part = "") const;

  /// One figure of `stats`, such as `cmd_get`.
  [[nodiscard]] std::uint64_t figure(const std::string& name) const;

 private:
  bool try_start();

  scratch_folder folder_;
  std::vector<std::string> flags_;
  std::string address_;
  std::optional<process> running_;
};

}  // namespace support
