#include "sql/sqlite/watcher.hpp"

#include "base/scope_exit.hpp"

#include <utility>

namespace larder::sql::sqlite {
namespace {

// Short, because a reader that gets no mark goes on to wait for the file itself.
constexpr std::chrono::milliseconds patience{20};

}  // namespace

watcher::open_file::open_file(const location& where)
    : connection{where, patience}, schema_version{connection, "PRAGMA schema_version"} {}

void watcher::start(std::string path, std::optional<file_id> id, bool takes_locks) {
  takes_locks_ = takes_locks;
  path_ = std::move(path);
  id_ = id;
  if (!id_) commits_in_memory_ = 1;
}

std::uint64_t watcher::peek(const base::pin& /*held*/) const noexcept {
  if (const volatile wal_index* index = index_.load()) {
    const std::uint64_t quick = index->quick_mark();
    std::atomic_signal_fence(std::memory_order_acquire);
    return quick;
  }
  // A plain pread, so threads may share the file object.
  if (sqlite3_file* file = file_.load()) return read_file_header(*file).quick_mark;
  return commits_in_memory_;
}

mark watcher::completed(std::uint64_t quick, bool wal) const {
  return {quick, shared_ ? lasting_mark(quick, wal, path_, *id_) : quick};
}

void watcher::report(mark before, mark after, const changes& written) noexcept {
  if (!written.everything().empty()) ++schema_changes_;
  listener_->committed(before, after, written);
}

void watcher::report_in_memory(const changes& written) noexcept {
  const std::uint64_t before = commits_in_memory_++;
  report({before, before}, {before + 1, before + 1}, written);
}

mark_sample watcher::sample() {
  if (!id_) {
    const std::uint64_t commits = commits_in_memory_;
    return {{commits, commits}, schema_changes_};
  }
  if (!takes_locks_) return {.problem = "the URL turns off SQLite's locks"};
  const std::lock_guard held{lock_};
  if (suspensions_ > 0) return {.problem = "a connection has the file to itself"};
  try {
    if (!open_) {
      if (file_id::of(path_) != id_) return {.problem = "the database file was replaced"};
      open_ = std::make_unique<open_file>(where_);
    }
    return sample_file();
  } catch (const soci::soci_error&) {
    return {.problem = "the database file is busy or unreadable"};
  }
}

mark_sample watcher::sample_file() {
  prepared& version = open_->schema_version;
  // Changes are counted, since the file's own number recurs when an older copy is put back.
  const auto schema_of = [this](std::int64_t cookie) {
    if (std::exchange(cookie_, cookie) != cookie) ++schema_changes_;
    return schema_changes_.load();
  };

  if (index_ == nullptr || !index_.load()->is_sound()) {
    // Until it is reset this holds a read lock. It also makes SQLite recover the file if it must.
    const base::scope_exit unlock{[&] { version.reset(); }};
    version.step();
    sqlite3_file* file = open_->connection.file();
    const file_header header = read_file_header(*file);
    if (header.quick_mark == 0) return {.problem = "the database file is busy or unreadable"};
    if (!header.says_wal) {
      file_ = file;
      return {completed(header.quick_mark, false), schema_of(version.integer(0))};
    }
    const volatile wal_index* index = map_wal_index(*file);
    if (index == nullptr || !index->is_sound()) return {.problem = "the WAL index cannot be read"};
    index_ = index;
  }
  // The mark first: the schema may be newer than it, but not older.
  const mark seen = completed(index_.load()->quick_mark(), true);
  return {seen, schema_of(version.scalar())};
}

void watcher::close() {
  index_ = nullptr;
  file_ = nullptr;
  base::wait_for_readers();
  open_.reset();
  cookie_.reset();
  listener_->lost_track();
}

void watcher::suspend() {
  const std::lock_guard held{lock_};
  if (suspensions_++ == 0 && id_) close();
}

void watcher::resume() {
  const std::lock_guard held{lock_};
  --suspensions_;
}

void watcher::after_fork() {
  if (open_) open_->connection.disown();
  close();
}

}  // namespace larder::sql::sqlite
