#pragma once

#include "support/postgres_server.hpp"
#include "support/test_database.hpp"

#include <atomic>
#include <string>

namespace support {

/// The cluster that all of a test program's databases are in, unless they are given another. The
/// first call must come from the main thread.
postgres_server& shared_postgres();

/// Runs a script on a connection of its own, and returns the first cell of its last result.
std::string run_sql(const std::string& connect_string, const std::string& script);

/// A database with no tables, in which larder is installed.
class postgres_database final : public test_database {
 public:
  explicit postgres_database(postgres_server& server = shared_postgres());
  postgres_database(const postgres_database&) = delete;
  postgres_database& operator=(const postgres_database&) = delete;
  ~postgres_database() override;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string url() const override { return server_.url(name_); }
  [[nodiscard]] std::string connect_string() const { return server_.connect_string(name_); }

  /// Like `outside`, but returns at once, with the first cell of the last result.
  std::string run(const std::string& script) const { return run_sql(connect_string(), script); }

  void outside(const std::string& script) override;
  void define(const std::string& script) override;
  void count_selects(soci::session& connection) override;
  [[nodiscard]] std::uint64_t selects() const override { return selects_; }

 private:
  postgres_server& server_;
  std::string name_;
  std::atomic<bool> is_in_use_{false};
  std::atomic<std::uint64_t> selects_{0};
};

}  // namespace support
