#pragma once

#include "sql/postgresql/result.hpp"

#include <soci/session.h>

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace larder::sql::postgresql {

class line;

/// Where the lines to one database come from.
class exchange {
 public:
  explicit exchange(std::string_view url_rest);

  /// In a forked child: closes every inherited socket, and says nothing on it.
  void after_fork() noexcept;

 private:
  friend class line;

  std::string connect_string_;
  std::mutex lock_;
  std::vector<line*> open_;
};

/// An open connection to the server, and the names of the statements prepared on it.
class line {
 public:
  explicit line(exchange& source);
  line(const line&) = delete;
  line& operator=(const line&) = delete;
  ~line();

  [[nodiscard]] soci::session& session() { return session_; }
  [[nodiscard]] PGconn* native() const { return native_; }

  [[nodiscard]] bool is_open() const { return !lost_ && PQstatus(native_) == CONNECTION_OK; }
  void give_up() noexcept { lost_ = true; }

  /// Notices, with no round trip, if the server has hung up since the last command.
  void check() noexcept;

  [[nodiscard]] bool is_idle() const { return PQtransactionStatus(native_) == PQTRANS_IDLE; }
  [[nodiscard]] bool is_aborted() const { return PQtransactionStatus(native_) == PQTRANS_INERROR; }

  /// A setting that the server reports by itself, such as `TimeZone`.
  [[nodiscard]] std::string_view reported(const char* setting) const;

  /// Ends any transaction, or else the connection.
  void roll_back() noexcept;

  /// A name for a statement that no other on this line has had.
  std::string new_name();

  /// The statement is no longer needed. `free_released` tells the server, when that is safe.
  void release(std::string name) { released_.push_back(std::move(name)); }
  void free_released();

  /// The server has dropped its prepared statements.
  void forget_names();

  /// Gets the server's notices. It must not throw.
  std::function<void(const PGresult*)> on_notice;

 private:
  friend class exchange;
  friend class pipeline;

  static void receive_notice(void* self, const PGresult* notice);

  exchange& source_;
  soci::session session_;
  PGconn* native_;
  bool lost_ = false;
  std::uint64_t names_ = 0;
  std::map<std::string, std::string, std::less<>> kept_;  // larder's own statements, by their text
  std::vector<std::string> released_;
};

}  // namespace larder::sql::postgresql
