#include "sql/sqlite/file_marks.hpp"

#include "base/hash.hpp"

#include <sys/stat.h>

#include <chrono>
#include <ctime>
#include <thread>

namespace larder::sql::sqlite {
namespace {

static_assert(sizeof(wal_index::header) == 48);
constexpr std::uint32_t known_wal_index_version = 3007000;
constexpr int wal_index_region = 32768;

std::chrono::nanoseconds since_1970(const timespec& time) {
  return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

/// Whether any later write to a file will give it a later time than `changed`.
bool wait_to_pass(const timespec& changed) {
  using namespace std::chrono_literals;
  const auto resolution = changed.tv_nsec == 0 ? 2s : 0s;
  for (;;) {
    timespec now{};
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    const auto ahead = since_1970(changed) + resolution - since_1970(now);
    if (ahead < 0s) return true;
    if (ahead > 20ms) return false;
    std::this_thread::sleep_for(1ms);
  }
}

}  // namespace

__attribute__((no_sanitize("thread"))) bool wal_index::is_sound() const volatile {
  return first.version == known_wal_index_version && first.initialised != 0 &&
         first.commits == second.commits && first.last_frame_checksum == second.last_frame_checksum;
}

const volatile wal_index* map_wal_index(sqlite3_file& file) {
  if (file.pMethods->iVersion < 2 || file.pMethods->xShmMap == nullptr) return nullptr;
  volatile void* region = nullptr;
  const int code = file.pMethods->xShmMap(&file, 0, wal_index_region, 0, &region);
  if (code != SQLITE_OK && code != SQLITE_READONLY) return nullptr;
  return static_cast<const volatile wal_index*>(region);
}

file_header read_file_header(sqlite3_file& file) {
  // From the page size to the schema cookie. The change counter is at 24.
  constexpr int start = 16;
  constexpr std::size_t read_version = 19 - start;
  std::array<char, 28> bytes{};
  const int code = file.pMethods->xRead(&file, bytes.data(), bytes.size(), start);
  if (code != SQLITE_OK && code != SQLITE_IOERR_SHORT_READ) return {};
  return {base::hash(base::bytes_of(bytes)) | 1U, bytes[read_version] == 2};
}

std::optional<file_id> file_id::of(const std::string& path) {
  struct stat facts {};
  if (stat(path.c_str(), &facts) != 0) return {};
  return file_id{facts.st_dev, facts.st_ino};
}

std::uint64_t lasting_mark(std::uint64_t quick, bool wal, const std::string& path, file_id id) {
  if (wal && quick != wal_index::blank) return quick;
  struct stat facts {};
  if (stat(path.c_str(), &facts) != 0 || file_id{facts.st_dev, facts.st_ino} != id ||
      (wal && !wait_to_pass(facts.st_ctim))) {
    return base::random_word();  // It matches no ledger, so a new epoch starts.
  }
  const std::array<std::int64_t, 2> evidence{facts.st_size, since_1970(facts.st_ctim).count()};
  return base::hash(base::bytes_of(evidence), quick);
}

}  // namespace larder::sql::sqlite
