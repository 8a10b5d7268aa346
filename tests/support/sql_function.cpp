#include "support/sql_function.hpp"

#include <soci/session.h>
#include <soci/sqlite3/soci-sqlite3.h>

namespace support {

std::function<void(soci::session&)> sql_function(std::string name, std::function<int()> body) {
  using namespace sqlite_api;
  using function = std::function<int()>;
  const auto call = [](sqlite3_context* result, int /*count*/, sqlite3_value** /*arguments*/) {
    try {
      sqlite3_result_int(result, (*static_cast<function*>(sqlite3_user_data(result)))());
    } catch (const std::exception& problem) {
      sqlite3_result_error(result, problem.what(), -1);
    }
  };
  return [call, name = std::move(name), body = std::move(body)](soci::session& connection) {
    sqlite3_create_function_v2(
        static_cast<soci::sqlite3_session_backend*>(connection.get_backend())->conn_, name.c_str(),
        0, SQLITE_UTF8 | SQLITE_DETERMINISTIC, new function{body}, call, nullptr, nullptr,
        [](void* own) { delete static_cast<function*>(own); });
  };
}

}  // namespace support
