#include "sql/sqlite/engine.hpp"

#include <larder/errors.hpp>

#include "base/hash.hpp"
#include "sql/sqlite/connection.hpp"

#include <fmt/core.h>

#include <fstream>
#include <set>
#include <thread>

namespace larder::sql::sqlite {
namespace {

/// SQLite keeps one record of each file's locks for the whole process. While a connection from
/// before a fork stays open, new ones believe that they hold its locks, and can corrupt the file.
/// Written only during recovery from a fork, when no call is under way.
std::set<file_id>& files_with_inherited_locks() {
  static auto* const files = new std::set<file_id>;
  return *files;
}

/// Device and inode numbers mean something only on one running kernel.
std::string boot_id() {
  std::string id;
  std::ifstream{"/proc/sys/kernel/random/boot_id"} >> id;
  return id;
}

bool takes_locks(const handle& file, const location& where) {
  const char* uri = sqlite3_db_filename(file.native(), "main");
  return sqlite3_uri_boolean(uri, "immutable", 0) == 0 &&
         sqlite3_uri_boolean(uri, "nolock", 0) == 0 && where.vfs != "unix-none";
}

}  // namespace

engine::engine(std::string_view connect_string, engine_settings settings)
    : settings_{std::move(settings)},
      where_{connect_string},
      busy_timeout_{where_.timeout.value_or(user().busy_timeout)},
      watcher_{where_, !user().memcached.empty()} {}

const dialect& engine::rules() const {
  return sqlite_rules;
}

std::unique_ptr<sql::connection> engine::connect() {
  const bool first = identity_.empty();
  if (!first && id_) check_same_file();
  auto opened = std::make_unique<handle>(where_, busy_timeout_);
  if (first) identify(*opened);
  if (id_ && files_with_inherited_locks().contains(*id_)) {
    throw usage_error{fmt::format(
        "{} was in a transaction or a long call when this process forked, so the child cannot use "
        "it safely; fork between calls",
        path_)};
  }
  try {
    if (first && id_) use_wal_if_new(*opened);
    opened->execute(where_.settings + "SELECT 1 FROM sqlite_master LIMIT 0");
  } catch (soci::soci_error& problem) {
    problem.add_context(fmt::format("while opening {}", where_.path));
    throw;
  }
  if (user().on_connect) user().on_connect(opened->session());
  return std::make_unique<connection>(*this, std::move(opened));
}

void engine::identify(const handle& first) {
  path_ = first.path();
  if (!path_.empty()) id_ = file_id::of(path_);
  // A database that has a name and no file is in memory that other connections can open.
  if (!path_.empty() && !id_) where_.shared_cache = true;
  // A URI or a call to SQLite can turn the shared cache on too. Connections then share one file.
  if (handle{where_, busy_timeout_}.file() == first.file()) where_.shared_cache = true;
  if (id_) where_.anchor(path_);
  identity_ = id_ ? fmt::format("sqlite3 {} {} {}", boot_id(), id_->device, id_->inode)
                  : base::hex(base::random_word());
  watcher_.start(path_, id_, !id_ || takes_locks(first, where_));
}

void engine::check_same_file() const {
  if (file_id::of(path_) != id_) {
    throw usage_error{fmt::format(
        "{} was removed or replaced while it was open; open the database again", path_)};
  }
}

void engine::use_wal_if_new(handle& first) const {
  if (sqlite3_db_readonly(first.native(), "main") != 0) return;
  // When two processes create the file at once, SQLite fails one without calling its busy handler.
  const auto deadline = std::chrono::steady_clock::now() + busy_timeout_;
  while (prepared{first, "PRAGMA page_count"}.scalar() == 0) {
    const int code =
        sqlite3_exec(first.native(), "PRAGMA journal_mode=WAL", nullptr, nullptr, nullptr);
    if (code == SQLITE_OK) return;
    if (code != SQLITE_BUSY || std::chrono::steady_clock::now() > deadline) first.fail(code);
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
}

void engine::enrol(connection& opened) {
  const std::lock_guard held{connections_lock_};
  connections_.push_back(&opened);
}

void engine::strike_off(connection& closed) {
  const std::lock_guard held{connections_lock_};
  std::erase(connections_, &closed);
}

void engine::after_fork(bool quiet) noexcept {
  if (!id_) {
    identity_ = base::hex(base::random_word());  // The child's copy goes its own way.
    return;
  }
  bool all_closed = quiet;
  if (quiet) {
    for (connection* inherited : connections_) all_closed = inherited->let_go() && all_closed;
    watcher_.after_fork();
  }
  if (!all_closed) files_with_inherited_locks().insert(*id_);
}

}  // namespace larder::sql::sqlite
