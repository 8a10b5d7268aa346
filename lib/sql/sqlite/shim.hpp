#pragma once

// A VFS that passes everything on, and notices two things that SQLite offers no hook for: a read of
// the clock, and the moments when a connection takes and is about to give up the write lock.

#include "sql/sqlite/api.hpp"

#include <string>

namespace larder::sql::sqlite {

/// Set whenever SQLite reads the clock on this thread, as date functions do for 'now'.
extern constinit thread_local bool clock_was_read;

class write_lock_observer {
 public:
  /// Both are called with the lock held. `wal` says which kind of lock it is.
  virtual void locked(sqlite3_file& file, bool wal) noexcept = 0;
  virtual void unlocking(sqlite3_file& file, bool wal) noexcept = 0;

 protected:
  ~write_lock_observer() = default;
};

/// The name of the shim over the VFS called `inner`, or over the default one if that is empty.
std::string shim_over(const std::string& inner);

/// False if a URI has chosen another VFS for the connection.
bool uses_shim(sqlite3* connection);

/// False if `file` is not a database opened through the shim. Null ends the observing.
bool observe(sqlite3_file* file, write_lock_observer* observer);

}  // namespace larder::sql::sqlite
