#include "support/postgres_trace.hpp"

#include <soci/postgresql/soci-postgresql.h>
#include <soci/session.h>

#include <cstdlib>
#include <sstream>
#include <string>
#include <utility>

namespace support {

postgres_trace::~postgres_trace() {
  std::fclose(file_);
  std::free(text_);
}

void postgres_trace::follow(soci::session& connection) const {
  PGconn* native = static_cast<soci::postgresql_session_backend*>(connection.get_backend())->conn_;
  PQtrace(native, file_);
  PQsetTraceFlags(native, PQTRACE_SUPPRESS_TIMESTAMPS);
}

std::size_t postgres_trace::round_trips() {
  std::fflush(file_);
  std::istringstream lines{std::string{text_, size_}};
  std::rewind(file_);
  std::size_t count = 0;
  bool sending = false;
  for (std::string message; std::getline(lines, message);) {
    if (message.starts_with("F\t")) sending = true;
    if (message.starts_with("B\t") && std::exchange(sending, false)) ++count;
  }
  return count;
}

}  // namespace support
