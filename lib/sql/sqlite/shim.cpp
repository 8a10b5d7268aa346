#include "sql/sqlite/shim.hpp"

#include <larder/errors.hpp>

#include <fmt/core.h>

#include <cstring>
#include <mutex>
#include <utility>

namespace larder::sql::sqlite {
namespace {

constexpr int wal_write_lock = 0;

/// SQLite's own VFS with two methods replaced. Its others get this copy, whose data is the same.
struct shim_vfs {
  sqlite3_vfs methods;
  sqlite3_vfs* inner;
};

/// Lies after the inner VFS's file, in the same block. The file's method table points here.
struct file_tail {
  sqlite3_io_methods methods;
  const sqlite3_io_methods* inner;
  write_lock_observer* observer;
  bool reserved;
};

file_tail& tail_of(sqlite3_file* file) {
  return *reinterpret_cast<file_tail*>(const_cast<sqlite3_io_methods*>(file->pMethods));
}

int tail_offset(const sqlite3_vfs& inner) {
  constexpr int alignment = alignof(file_tail);
  return (inner.szOsFile + alignment - 1) / alignment * alignment;
}

int lock(sqlite3_file* file, int level) {
  file_tail& tail = tail_of(file);
  const int code = tail.inner->xLock(file, level);
  // Rolling back a crashed writer's journal skips RESERVED, and is no commit.
  if (code == SQLITE_OK && level == SQLITE_LOCK_RESERVED && tail.observer != nullptr) {
    tail.reserved = true;
    tail.observer->locked(*file, false);
  }
  return code;
}

int unlock(sqlite3_file* file, int level) {
  file_tail& tail = tail_of(file);
  if (std::exchange(tail.reserved, false) && tail.observer != nullptr) {
    tail.observer->unlocking(*file, false);
  }
  return tail.inner->xUnlock(file, level);
}

int lock_shared_memory(sqlite3_file* file, int first, int count, int flags) {
  const file_tail& tail = tail_of(file);
  const bool watched =
      tail.observer != nullptr && first == wal_write_lock && (flags & SQLITE_SHM_EXCLUSIVE) != 0;
  const bool locking = (flags & SQLITE_SHM_LOCK) != 0;
  if (watched && !locking) tail.observer->unlocking(*file, true);
  const int code = tail.inner->xShmLock(file, first, count, flags);
  if (watched && locking && code == SQLITE_OK) tail.observer->locked(*file, true);
  return code;
}

int open(sqlite3_vfs* vfs, const char* name, sqlite3_file* file, int flags, int* used_flags) {
  sqlite3_vfs* inner = reinterpret_cast<shim_vfs*>(vfs)->inner;
  const int code = inner->xOpen(inner, name, file, flags, used_flags);
  if (code != SQLITE_OK || (flags & SQLITE_OPEN_MAIN_DB) == 0) return code;

  auto* tail = new (reinterpret_cast<char*>(file) + tail_offset(*inner))
      file_tail{{}, file->pMethods, nullptr, false};
  const bool has_shared_memory = tail->inner->iVersion >= 2 && tail->inner->xShmMap != nullptr;
  const std::size_t size = tail->inner->iVersion >= 3   ? sizeof(sqlite3_io_methods)
                           : tail->inner->iVersion == 2 ? offsetof(sqlite3_io_methods, xFetch)
                                                        : offsetof(sqlite3_io_methods, xShmMap);
  std::memcpy(&tail->methods, tail->inner, size);
  tail->methods.xLock = lock;
  tail->methods.xUnlock = unlock;
  if (has_shared_memory) tail->methods.xShmLock = lock_shared_memory;
  file->pMethods = &tail->methods;
  return code;
}

int read_clock(sqlite3_vfs* vfs, sqlite3_int64* now) {
  clock_was_read = true;
  sqlite3_vfs* inner = reinterpret_cast<shim_vfs*>(vfs)->inner;
  return inner->xCurrentTimeInt64(inner, now);
}

}  // namespace

constinit thread_local bool clock_was_read = false;

std::string shim_over(const std::string& inner_name) {
  static std::mutex registering;
  const std::lock_guard held{registering};
  sqlite3_vfs* inner = sqlite3_vfs_find(inner_name.empty() ? nullptr : inner_name.c_str());
  if (inner == nullptr || inner->iVersion < 3 || inner->xCurrentTimeInt64 == nullptr) {
    throw usage_error{fmt::format("SQLite has no VFS of version 3 named '{}'", inner_name)};
  }
  // The address keeps two copies of larder in one process apart.
  std::string name = fmt::format("larder-{}-{}", inner->zName, static_cast<void*>(&registering));
  if (sqlite3_vfs_find(name.c_str()) == nullptr) {
    auto* shim = new shim_vfs{*inner, inner};  // SQLite keeps it for good.
    shim->methods.zName = strdup(name.c_str());
    shim->methods.szOsFile = tail_offset(*inner) + static_cast<int>(sizeof(file_tail));
    shim->methods.xOpen = open;
    shim->methods.xCurrentTimeInt64 = read_clock;
    sqlite3_vfs_register(&shim->methods, 0);
  }
  return name;
}

bool uses_shim(sqlite3* connection) {
  sqlite3_vfs* vfs = nullptr;
  sqlite3_file_control(connection, "main", SQLITE_FCNTL_VFS_POINTER, static_cast<void*>(&vfs));
  return vfs != nullptr && vfs->xOpen == open;
}

bool observe(sqlite3_file* file, write_lock_observer* observer) {
  if (file == nullptr || file->pMethods == nullptr || file->pMethods->xLock != lock) return false;
  tail_of(file).observer = observer;
  return true;
}

}  // namespace larder::sql::sqlite
