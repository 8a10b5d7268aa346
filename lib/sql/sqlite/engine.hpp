#pragma once

#include "sql/engine.hpp"
#include "sql/sqlite/file_marks.hpp"
#include "sql/sqlite/location.hpp"
#include "sql/sqlite/watcher.hpp"

#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace larder::sql::sqlite {

class connection;

class engine final : public sql::engine {
 public:
  engine(std::string_view connect_string, engine_settings settings);

  [[nodiscard]] std::string_view name() const override { return "sqlite3"; }
  [[nodiscard]] const dialect& rules() const override;
  std::unique_ptr<sql::connection> connect() override;
  [[nodiscard]] bool has_one_connection() const override { return !id_; }
  [[nodiscard]] std::string identity() const override { return identity_; }
  commit_marks* marks() override { return &watcher_; }
  void after_fork(bool quiet) noexcept override;

  // For its connections.
  [[nodiscard]] const options& user() const { return settings_.user; }
  [[nodiscard]] bool shares_page_cache() const { return where_.shared_cache; }
  watcher& watch() { return watcher_; }
  void close_idle() const { settings_.close_idle(); }
  void enrol(connection& opened);
  void strike_off(connection& closed);

 private:
  void identify(const handle& first);
  void check_same_file() const;
  void use_wal_if_new(handle& first) const;

  engine_settings settings_;
  location where_;
  std::chrono::milliseconds busy_timeout_;
  watcher watcher_;

  // Set by the first connection, before any other thread can call.
  std::string path_;
  std::optional<file_id> id_;
  std::string identity_;

  std::mutex connections_lock_;
  std::vector<connection*> connections_;
};

}  // namespace larder::sql::sqlite
