#pragma once

#include "support/process.hpp"
#include "support/test_database.hpp"

#include <atomic>
#include <string>

namespace support {

class sqlite_database : public test_database {
 public:
  explicit sqlite_database(const std::string& journal_mode = "wal");

  [[nodiscard]] std::string path() const { return folder_ / "test.db"; }
  [[nodiscard]] std::string url() const override { return "sqlite3://" + path(); }
  void outside(const std::string& script) override;
  void define(const std::string& script) override;
  void count_selects(soci::session& connection) override;
  [[nodiscard]] std::uint64_t selects() const override { return selects_; }

 private:
  scratch_folder folder_;
  std::atomic<std::uint64_t> selects_{0};
};

}  // namespace support
