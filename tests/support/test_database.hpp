#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace soci {
class session;
}

namespace support {

enum class engine { sqlite_wal, sqlite_journal, postgresql };

/// An empty database of one's own, and the ways to reach it without larder.
class test_database {
 public:
  static std::unique_ptr<test_database> create(engine kind);
  virtual ~test_database() = default;

  [[nodiscard]] virtual std::string url() const = 0;

  /// Runs a script as another program would. Returns once larder promises to have seen it.
  virtual void outside(const std::string& script) = 0;

  /// Runs a script that makes tables, and prepares them for larder. `{serial}` in it is a generated
  /// integer primary key, and `{blob}` the type for bytes.
  virtual void define(const std::string& script) = 0;

  /// From `on_connect`: has the database's own client count the connection's selects of users'
  /// tables, so that tests do not rest on larder's word for it.
  virtual void count_selects(soci::session& connection) = 0;
  [[nodiscard]] virtual std::uint64_t selects() const = 0;
};

}  // namespace support
