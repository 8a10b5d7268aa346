#pragma once

#include "sql/commit_marks.hpp"
#include "sql/sqlite/file_marks.hpp"
#include "sql/sqlite/handle.hpp"
#include "sql/sqlite/location.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

namespace larder::sql::sqlite {

/// Reads the marks of one database, and passes its connections' commits on to the listener. It has
/// a connection of its own, which keeps the WAL index mapped and stops it from being reset.
class watcher final : public commit_marks {
 public:
  /// `shared` says whether other processes will need lasting marks.
  watcher(const location& where, bool shared) : where_{where}, shared_{shared} {}

  /// Once, when the first connection has shown what the location is. With no `id`, the database is
  /// in memory, and only its one connection can write. Without locks, no mark says what is read.
  void start(std::string path, std::optional<file_id> id, bool takes_locks);

  void report_to(commit_listener& listener) override { listener_ = &listener; }
  [[nodiscard]] std::uint64_t peek(const base::pin& held) const noexcept override;
  mark_sample sample() override;
  [[nodiscard]] bool committing() const noexcept override { return committing_ > 0; }

  void begin_commit() noexcept { ++committing_; }
  void end_commit() noexcept { --committing_; }

  /// Completes a quick mark. The file must still be in that state, or in WAL mode its main part.
  [[nodiscard]] mark completed(std::uint64_t quick, bool wal) const;
  void report(mark before, mark after, const changes& written) noexcept;
  void report_in_memory(const changes& written) noexcept;

  /// While any suspension lasts, the watcher stays off the file and has no marks to give.
  void suspend();
  void resume();

  void after_fork();

 private:
  struct open_file {
    explicit open_file(const location& where);

    handle connection;
    prepared schema_version;
  };

  mark_sample sample_file();
  void close();

  const location& where_;
  const bool shared_;
  std::string path_;
  std::optional<file_id> id_;
  bool takes_locks_ = true;
  commit_listener* listener_ = nullptr;

  // `peek` uses the first of these that is set.
  std::atomic<const volatile wal_index*> index_{nullptr};
  std::atomic<sqlite3_file*> file_{nullptr};
  std::atomic<std::uint64_t> commits_in_memory_{0};
  std::atomic<std::uint64_t> schema_changes_{1};

  alignas(base::cache_line) std::atomic<int> committing_{0};
  std::mutex lock_;
  std::unique_ptr<open_file> open_;
  std::optional<std::int64_t> cookie_;  // the schema version in the last sample
  int suspensions_ = 0;
};

}  // namespace larder::sql::sqlite
