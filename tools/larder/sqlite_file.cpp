#include "sqlite_file.hpp"

#include <larder/errors.hpp>

#include <fmt/core.h>
#include <soci/session.h>
#include <soci/sqlite3/soci-sqlite3.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <memory>
#include <system_error>

namespace tool {
namespace {

constexpr std::string_view sqlite_scheme = "sqlite3://";
constexpr std::array ending_signals{SIGINT, SIGTERM, SIGHUP, SIGPIPE};

/// The scratch copy's files and then its folder, ready for a signal handler.
std::array<std::string, 5> scratch_paths;

void remove_scratch() {
  for (const std::string& path : scratch_paths) unlink(path.c_str());
  rmdir(scratch_paths.back().c_str());
}

std::string file_key(std::string_view path) {
  return path.find(' ') == std::string_view::npos ? fmt::format("db={}", path)
                                                  : fmt::format("db=\"{}\"", path);
}

/// The URL with `keys` added. They win over its own, being later.
std::string with_keys(std::string_view url, std::string_view keys) {
  const std::string_view rest = url.substr(sqlite_scheme.size());
  const std::size_t stop = rest.find_first_of("=/.:?");
  const bool has_keys = stop != std::string_view::npos && rest[stop] == '=';
  return fmt::format("{}{} {}", sqlite_scheme, has_keys ? std::string{rest} : file_key(rest), keys);
}

sqlite_api::sqlite3* native(soci::session& connection) {
  return static_cast<soci::sqlite3_session_backend*>(connection.get_backend())->conn_;
}

/// All pages in one step, and so under one read lock.
void back_up(sqlite_api::sqlite3* source, const std::string& path) {
  sqlite_api::sqlite3* opened = nullptr;
  int code = sqlite_api::sqlite3_open(path.c_str(), &opened);
  const std::unique_ptr<sqlite_api::sqlite3, int (*)(sqlite_api::sqlite3*)> copy{
      opened, sqlite_api::sqlite3_close};
  if (code == SQLITE_OK) {
    auto* const backup = sqlite3_backup_init(opened, "main", source, "main");
    code = backup != nullptr ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(opened);
    sqlite3_backup_finish(backup);
  }
  if (code != SQLITE_DONE) {
    throw std::runtime_error{
        fmt::format("cannot copy the database to {}: {}", path, sqlite_api::sqlite3_errstr(code))};
  }
}

/// A read-only connection makes the `-wal` and `-shm` files, and cannot remove them. One that may
/// write does so if it is the last to close, and with an empty WAL it has nothing to checkpoint.
void remove_empty_wal(const std::string& path) {
  std::error_code missing;
  if (std::filesystem::file_size(path + "-wal", missing) != 0) return;
  sqlite_api::sqlite3* opened = nullptr;
  if (sqlite3_open_v2(path.c_str(), &opened, SQLITE_OPEN_READWRITE, nullptr) == SQLITE_OK) {
    sqlite3_exec(opened, "PRAGMA schema_version", nullptr, nullptr, nullptr);
  }
  sqlite3_close(opened);
}

larder::database open_copy(std::string_view url, const std::string& path,
                           larder::options settings) {
  if (!is_sqlite(url)) {
    throw larder::usage_error{"only a SQLite file can be copied; give a URL like sqlite3://app.db"};
  }
  larder::options copying;
  std::string original;
  copying.on_connect = [&](soci::session& source) {
    original = sqlite3_db_filename(native(source), "main");
    back_up(native(source), path);
  };
  open_read_only(url, copying);
  remove_empty_wal(original);
  // An ATTACH or a VACUUM INTO in the log could write to the user's files.
  settings.on_connect = [](soci::session& copy) {
    sqlite3_limit(native(copy), SQLITE_LIMIT_ATTACHED, 0);
  };
  return larder::database{with_keys(url, file_key(path) + " readonly=0"), std::move(settings)};
}

}  // namespace

bool is_sqlite(std::string_view url) {
  return url.starts_with(sqlite_scheme);
}

larder::database open_read_only(std::string_view url, larder::options settings) {
  return larder::database{with_keys(url, "readonly=1"), std::move(settings)};
}

scratch_copy::folder::folder() {
  std::string path = std::filesystem::temp_directory_path() / "larder-replay-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) {
    throw std::system_error{errno, std::generic_category(), "cannot make " + path};
  }
  file = path + "/copy.db";
  scratch_paths = {file, file + "-wal", file + "-shm", file + "-journal", path};
  const auto clean_and_end = [](int number) {
    remove_scratch();
    std::signal(number, SIG_DFL);
    std::raise(number);
  };
  for (const int number : ending_signals) {
    if (std::signal(number, clean_and_end) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

scratch_copy::folder::~folder() {
  remove_scratch();
  for (const int number : ending_signals) std::signal(number, SIG_DFL);
}

scratch_copy::scratch_copy(std::string_view url, larder::options settings)
    : db_{open_copy(url, folder_.file, std::move(settings))} {}

}  // namespace tool
