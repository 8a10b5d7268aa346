#pragma once

// Reading a SQLite file's commit mark. All reads go through SQLite's own file object: closing a
// descriptor of our own would drop the process's POSIX locks.

#include "sql/commit_marks.hpp"
#include "sql/sqlite/api.hpp"

#include <cstdint>
#include <optional>
#include <string>

namespace larder::sql::sqlite {

/// The start of the WAL index, which has two copies of a header that each commit rewrites.
struct wal_index {
  struct header {
    std::uint32_t version;
    std::uint32_t unused;
    std::uint32_t commits;
    std::uint8_t initialised;
    std::array<std::uint8_t, 11> sizes;
    std::uint64_t last_frame_checksum;
    std::array<std::uint64_t, 2> salts_and_checksum;
  };

  /// The count alone repeats, since recovery resets it. The checksum runs over every frame from a
  /// random salt, so it names the commit. A checkpoint changes neither, unlike the other fields.
  [[nodiscard]] __attribute__((no_sanitize("thread"))) std::uint64_t quick_mark() const volatile {
    constexpr std::uint64_t spread = 0x9E3779B97F4A7C15;
    const std::uint64_t mixed = first.last_frame_checksum ^ (first.commits * spread);
    return mixed + blank != 0 ? mixed + blank : 1;
  }

  /// The mark of a WAL that has had no commit, whatever the database holds.
  static constexpr std::uint64_t blank = 0x5BD1E995;

  /// False in the middle of a commit, before recovery, and for a layout that we do not know.
  [[nodiscard]] bool is_sound() const volatile;

  header first;
  header second;
};

/// Null if the file has no shared WAL index. Only for a file in WAL mode.
const volatile wal_index* map_wal_index(sqlite3_file& file);

struct file_header {
  /// With a rollback journal. It moves before a commit and back after a crash, so it is a committed
  /// state only under a lock. It covers the bytes that a switch to WAL changes. Zero if unread.
  std::uint64_t quick_mark = 0;
  bool says_wal = false;
};

file_header read_file_header(sqlite3_file& file);

/// One file on this machine, whatever its path.
struct file_id {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;

  static std::optional<file_id> of(const std::string& path);
  friend auto operator<=>(const file_id&, const file_id&) = default;
};

/// Adds to a quick mark what it takes to trust it across a time when the file was closed: the
/// file's size and change time. A WAL with commits needs neither. A blank one relies on them alone,
/// so this waits for the file system's clock to pass that time, a few milliseconds at most.
std::uint64_t lasting_mark(std::uint64_t quick, bool wal, const std::string& path, file_id id);

}  // namespace larder::sql::sqlite
