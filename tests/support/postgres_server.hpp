#pragma once

#include "support/process.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace support {

/// A throwaway PostgreSQL cluster on loopback, whose superuser `postgres` needs no password. It
/// ends with this object, or with the thread that started it. Under root it runs as `nobody`.
class postgres_server {
 public:
  /// `settings` are such as `fsync=on`; fsync is off otherwise.
  explicit postgres_server(std::vector<std::string> settings = {});
  postgres_server(const postgres_server&) = delete;
  postgres_server& operator=(const postgres_server&) = delete;
  ~postgres_server() { crash(); }

  /// The path of one of PostgreSQL's programs, such as `psql`. Throws if it is not installed.
  static std::string program(const std::string& name);

  [[nodiscard]] std::uint16_t port() const { return port_; }

  /// For libpq and `psql`.
  [[nodiscard]] std::string connect_string(const std::string& database = "postgres",
                                           const std::string& user = "postgres") const;

  /// For larder and SOCI.
  [[nodiscard]] std::string url(const std::string& database = "postgres",
                                const std::string& user = "postgres") const {
    return "postgresql://" + connect_string(database, user);
  }

  /// The path of a file in the data folder, such as `standby.signal`.
  [[nodiscard]] std::string data_file(const std::string& name) const {
    return folder_ / ("data/" + name);
  }

  /// Returns once connections are accepted. The data and the port outlast a stop.
  void start();

  /// Drops every connection and shuts down cleanly.
  void stop();

  /// Stops at once; the next start recovers from the log, and empties unlogged tables.
  void crash();

  void restart();

 private:
  bool try_start();
  void end_with(int signal);

  scratch_folder folder_;
  std::vector<std::string> settings_;
  std::uint16_t port_ = 0;
  std::optional<process> running_;
};

}  // namespace support
