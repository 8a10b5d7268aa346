#pragma once

#include <larder/options.hpp>

#include "sql/connection.hpp"
#include "sql/engine.hpp"
#include "sql/statement.hpp"

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace larder::core {

/// Connections that are all in one state, so that it does not matter which a call gets.
class pool {
 public:
  struct line {
    std::unique_ptr<sql::connection> connection;
    std::uint64_t settings_version = 0;
    bool spoiled = false;  ///< It has a setting that the others lack.

    /// If not zero, it may have such a setting unseen, and is only for the thread with this mark.
    std::uint64_t kept_for = 0;
  };

  /// `state_changed` is called after the pool's state has.
  pool(sql::engine& engine, const options& settings, std::function<void()> state_changed);

  /// Opens the first connection, whose state becomes the pool's.
  void start();

  /// Waits up to `busy_timeout` if all are in use, then throws `pool_timeout`.
  line take();

  /// Closes it instead, if it is no longer like the others.
  void give_back(line used) noexcept;

  /// A connection that the pool does not count.
  line open();

  /// Has every connection run `setting`, as `first` just did.
  void spread(const std::string& name, const sql::statement& setting, line& first);

  [[nodiscard]] sql::connection_state state() const { return {digest_, bypass_}; }
  [[nodiscard]] bool has_one_connection() const { return engine_.has_one_connection(); }
  [[nodiscard]] bool has_changing_defaults() const { return engine_.has_changing_defaults(); }

  /// Makes this connection's state the pool's.
  void adopt_state_of(sql::connection& changed);

  void close_idle();

 private:
  line choose_idle(std::size_t limit);
  void apply_settings(line& behind);

  sql::engine& engine_;
  const options& settings_;
  std::function<void()> state_changed_;
  std::atomic<std::uint64_t> digest_{0};
  std::string_view bypass_;

  std::mutex lock_;
  std::condition_variable freed_;
  std::vector<line> idle_;
  std::size_t open_ = 0;
  std::map<std::string, sql::statement> spread_;
  std::atomic<std::uint64_t> settings_version_{0};
};

}  // namespace larder::core
