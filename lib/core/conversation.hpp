#pragma once

#include "core/pool.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

namespace larder::core {

/// A connection that stays with one user between calls. A session always has one. A thread has one
/// while its pooled connection has a transaction or other state of its own.
class conversation {
 public:
  conversation(pool& source, bool dedicated) : source_{source}, dedicated_{dedicated} {}
  conversation(const conversation&) = delete;
  conversation& operator=(const conversation&) = delete;
  ~conversation() { hang_up(); }

  /// Connected already. A database in memory has one connection, which a session borrows like any
  /// other caller.
  static std::unique_ptr<conversation> for_session(pool& source);

  /// Connects if it must. Throws `transaction_aborted` if the connection was lost with state on it.
  sql::connection& connection();

  /// After each use: notes what state the connection is left with, and gives it back to the pool if
  /// it has none.
  void settle() noexcept;

  /// The caller is being told how the lost transaction ended, so the next call need not be.
  void forget_transaction();

  /// Takes over `other`'s connection.
  void take_over(conversation& other);

  [[nodiscard]] bool is_connected() const { return line_.connection != nullptr; }
  [[nodiscard]] bool in_transaction() const { return in_transaction_; }

  [[nodiscard]] bool is_streaming() const { return is_streaming_; }

  /// Outside a transaction.
  [[nodiscard]] sql::connection_state state() const {
    return is_connected() ? state_ : source_.state();
  }

  /// Whether its reads are any pooled connection's.
  [[nodiscard]] bool is_plain() const {
    return !in_transaction_ && !is_streaming_ && transact_depth == 0 &&
           state().digest == source_.state().digest;
  }

  /// The connection has just run `setting`. On the pool it then holds for all.
  void note_setting(const std::string& name, const sql::statement& setting);

  /// How many `transact` calls are open.
  std::size_t transact_depth = 0;

 private:
  void hang_up() noexcept;

  pool& source_;
  bool dedicated_;
  pool::line line_;
  sql::connection_state state_;
  bool in_transaction_ = false;
  bool is_streaming_ = false;
  bool has_own_state_ = false;
  bool has_own_settings_ = false;

  // For a session that borrows: its own id between uses, and the connection's during one.
  std::optional<std::int64_t> last_insert_id_;
};

}  // namespace larder::core
