#include "sql/sqlite/recorder.hpp"

#include "sql/sqlite/file_marks.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace larder::sql::sqlite {
namespace {

constexpr std::string_view untraced = "a write could not be traced";

std::uint64_t quick_mark_of(sqlite3_file& file, bool wal) {
  if (!wal) return read_file_header(file).quick_mark;
  const volatile wal_index* index = map_wal_index(file);
  return index != nullptr ? index->quick_mark() : 0;
}

}  // namespace

recorder::recorder(handle& connection, catalog& schema, watcher& marks, bool in_memory)
    : connection_{connection},
      catalog_{schema},
      watcher_{marks},
      in_memory_{in_memory},
      sees_commits_{in_memory ? uses_shim(connection.native()) : observe(connection.file(), this)} {
  sqlite3_preupdate_hook(connection.native(), before_row, this);
  sqlite3_commit_hook(connection.native(), before_commit, this);
}

recorder::~recorder() {
  sqlite3_preupdate_hook(connection_.native(), nullptr, nullptr);
  sqlite3_commit_hook(connection_.native(), nullptr, nullptr);
  observe(connection_.file(), nullptr);
  finish_commit();
}

void recorder::begin_statement(bool mass) {
  written_.begin_statement(mass);
  table_.reset();
  in_statement_ = true;
}

void recorder::end_statement() noexcept {
  const bool ended = sqlite3_get_autocommit(connection_.native()) != 0;
  if (in_memory_ && ended && (commit_began_ || !written_.everything().empty())) {
    watcher_.report_in_memory(written_);
  }
  finish_commit();
  if (ended) written_.clear();
  in_statement_ = false;
}

void recorder::finish_commit() noexcept {
  if (std::exchange(commit_began_, false)) watcher_.end_commit();
}

int recorder::before_commit(void* self) {
  auto& owner = *static_cast<recorder*>(self);
  if (!std::exchange(owner.commit_began_, true)) owner.watcher_.begin_commit();
  return 0;
}

void recorder::locked(sqlite3_file& file, bool wal) noexcept {
  before_ = {quick_mark_of(file, wal)};
  // With a rollback journal, the file's time moves as soon as a page is written.
  if (!wal) before_ = watcher_.completed(before_.quick, false);
}

void recorder::unlocking(sqlite3_file& file, bool wal) noexcept {
  // Both marks are read under one hold of the write lock, so all between them is ours. A rollback,
  // a checkpoint, and a commit that changed no page leave the mark alone.
  const std::uint64_t after = quick_mark_of(file, wal);
  if (after != before_.quick && after != 0) {
    // Recovery moves the mark too, and may bring in the commit of a writer that was killed.
    const bool traced = commit_began_ && in_statement_ && !written_.tables().empty();
    if (!traced && written_.everything().empty()) written_.add_everything(untraced);
    if (wal) before_ = watcher_.completed(before_.quick, true);
    watcher_.report(before_, watcher_.completed(after, wal), written_);
  }
  finish_commit();
}

void recorder::before_row(void* self, sqlite3* /*db*/, int operation, const char* database,
                          const char* name, sqlite3_int64 old_rowid, sqlite3_int64 new_rowid) {
  auto& owner = *static_cast<recorder*>(self);
  if (std::strcmp(database, "main") != 0 || !owner.written_.everything().empty()) return;
  try {
    if (!owner.in_statement_) return owner.written_.add_everything(untraced);
    owner.note_row(operation, name, old_rowid, new_rowid);
  } catch (...) {
    owner.written_.add_everything(untraced);
  }
}

void recorder::note_row(int operation, const char* name, std::int64_t old_rowid,
                        std::int64_t new_rowid) {
  if (!table_ || table_->name != name) {
    // Here, not before the statement: a read that came first would turn a wait for the write lock
    // into an error. SQLite's own session extension also queries from this hook.
    if (!table_) catalog_.check_version();
    table_info_ = table_ = catalog_.find(name);
    if (!table_) return written_.add_everything(untraced);
  }
  const bool has_old = operation != SQLITE_INSERT;
  const std::int64_t rowid = has_old ? old_rowid : new_rowid;
  const bool by_key = table_->has_row_counters() || !table_->has_rowid;
  auto* values = written_.add_row(
      table_info_, by_key ? hash_key(has_old, rowid) : static_cast<std::uint64_t>(rowid));
  if (values != nullptr && has_old) note_values(*values, true, old_rowid);
  if (values != nullptr && operation != SQLITE_DELETE) note_values(*values, false, new_rowid);
}

value recorder::cell(bool old, std::size_t column) const {
  sqlite3_value* found = nullptr;
  const auto read = old ? sqlite3_preupdate_old : sqlite3_preupdate_new;
  const int code = read(connection_.native(), static_cast<int>(column), &found);
  if (code != SQLITE_OK) connection_.fail(code);
  return value_of(found);
}

std::uint64_t recorder::hash_key(bool old, std::int64_t rowid) const {
  if (table_->key_is_rowid) return hash_stored(value::of_integer(rowid));
  std::uint64_t hash = 0;
  for (const std::size_t column : table_->primary_key) hash = hash_stored(cell(old, column), hash);
  return hash;
}

void recorder::note_values(std::vector<touched>& values, bool old, std::int64_t rowid) {
  const auto note = [&](touched one) {
    if (std::ranges::find(values, one) == values.end()) values.push_back(one);
  };
  const auto doubted = [&](std::size_t column) { return may_be_wrong(cell(old, column), column); };
  if (table_->has_row_counters()) {
    if (!table_->has_rowid && std::ranges::any_of(table_->primary_key, doubted)) {
      return written_.add_mass(table_info_);
    }
    note({touched::primary_key, hash_key(old, rowid)});
  }
  for (std::size_t column = 0; column < table_->columns.size(); ++column) {
    if (!table_->columns[column].is_watched()) continue;
    const value stored = cell(old, column);
    if (may_be_wrong(stored, column)) return written_.add_mass(table_info_);
    if (!stored.is_null()) note({column, hash_stored(stored)});
  }
}

bool recorder::may_be_wrong(const value& reported, std::size_t column) const {
  // A row that is older than its column has no value there, and nor has a raw copy of that row.
  if (reported.is_null()) return table_->has_default[column];
  // Without a rowid, SQLite can give an integer another column's REAL affinity, which rounds it.
  return !table_->has_rowid && reported.type() == kind::real && std::abs(reported.real()) >= 0x1p53;
}

}  // namespace larder::sql::sqlite
