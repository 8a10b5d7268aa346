#include "support/sqlite_database.hpp"

#include "base/text.hpp"

#include <fmt/core.h>
#include <soci/session.h>
#include <soci/sqlite3/soci-sqlite3.h>

#include <stdexcept>

namespace support {
namespace {

using namespace sqlite_api;

bool is_select_of_users_data(std::string_view sql) {
  const auto has = [&](std::string_view part) { return larder::base::mentions(sql, part); };
  const bool is_select = larder::base::is_one_of(sql.substr(0, 4), {"sele", "with"});
  return is_select && has("from") && !has("sqlite_master") && !has("pragma_");
}

}  // namespace

sqlite_database::sqlite_database(const std::string& journal_mode) {
  outside(fmt::format("PRAGMA journal_mode={}; PRAGMA user_version=1", journal_mode));
}

void sqlite_database::outside(const std::string& script) {
  sqlite3* opened = nullptr;
  sqlite3_open(path().c_str(), &opened);
  const std::unique_ptr<sqlite3, decltype(&sqlite3_close)> plain{opened, sqlite3_close};
  sqlite3_busy_timeout(opened, 10'000);
  if (sqlite3_exec(opened, ("PRAGMA synchronous=OFF;" + script).c_str(), nullptr, nullptr,
                   nullptr) != SQLITE_OK) {
    throw std::runtime_error{sqlite3_errmsg(opened)};
  }
}

void sqlite_database::define(const std::string& script) {
  outside(fmt::format(fmt::runtime(script), fmt::arg("serial", "INTEGER PRIMARY KEY"),
                      fmt::arg("blob", "BLOB")));
}

void sqlite_database::count_selects(soci::session& connection) {
  connection << "PRAGMA synchronous=OFF";  // Tests kill processes, not the machine.
  const auto note = [](unsigned /*event*/, void* count, void* /*statement*/, void* text) {
    if (is_select_of_users_data(static_cast<const char*>(text))) {
      ++*static_cast<std::atomic<std::uint64_t>*>(count);
    }
    return 0;
  };
  auto* backend = static_cast<soci::sqlite3_session_backend*>(connection.get_backend());
  sqlite3_trace_v2(backend->conn_, SQLITE_TRACE_STMT, note, &selects_);
}

}  // namespace support
