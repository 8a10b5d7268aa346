#pragma once

#include "sql/changes.hpp"
#include "sql/sqlite/catalog.hpp"
#include "sql/sqlite/handle.hpp"
#include "sql/sqlite/shim.hpp"
#include "sql/sqlite/watcher.hpp"

#include <memory>
#include <string>

namespace larder::sql::sqlite {

/// Notes each row that one connection writes, as SQLite writes it, and reports each commit. So
/// triggers, cascades, REPLACE and statements that fail half-way need no cases of their own.
class recorder final : public write_lock_observer {
 public:
  recorder(handle& connection, catalog& schema, watcher& marks, bool in_memory);
  recorder(const recorder&) = delete;
  recorder& operator=(const recorder&) = delete;
  ~recorder();

  /// False if the database was not opened through the shim, so commits or the clock go unseen.
  [[nodiscard]] bool sees_commits() const { return sees_commits_; }

  /// Every statement runs between these two. A commit outside them counts as a change to
  /// everything.
  void begin_statement(bool mass);
  void end_statement() noexcept;

  changes& written() { return written_; }

  void locked(sqlite3_file& file, bool wal) noexcept override;
  void unlocking(sqlite3_file& file, bool wal) noexcept override;

 private:
  static void before_row(void* self, sqlite3* db, int operation, const char* database,
                         const char* name, sqlite3_int64 old_rowid, sqlite3_int64 new_rowid);
  static int before_commit(void* self);

  void note_row(int operation, const char* name, std::int64_t old_rowid, std::int64_t new_rowid);
  [[nodiscard]] value cell(bool old, std::size_t column) const;
  [[nodiscard]] std::uint64_t hash_key(bool old, std::int64_t rowid) const;
  void note_values(std::vector<touched>& values, bool old, std::int64_t rowid);

  /// Whether the pre-update hook may have reported this in place of the column's real value.
  [[nodiscard]] bool may_be_wrong(const value& reported, std::size_t column) const;
  void finish_commit() noexcept;

  handle& connection_;
  catalog& catalog_;
  watcher& watcher_;
  bool in_memory_;
  bool sees_commits_;

  changes written_;
  std::shared_ptr<const table> table_;  // the one that this statement wrote last
  std::shared_ptr<const table_info> table_info_;
  bool in_statement_ = false;
  bool commit_began_ = false;
  mark before_;
};

}  // namespace larder::sql::sqlite
