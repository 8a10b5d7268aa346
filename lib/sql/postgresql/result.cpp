#include "sql/postgresql/result.hpp"

#include <larder/errors.hpp>

#include <soci/postgresql/soci-postgresql.h>

namespace larder::sql::postgresql {

std::string_view field_of(const PGresult* message, int field) {
  const char* text = PQresultErrorField(message, field);
  return text != nullptr ? text : "";
}

std::string_view result::sqlstate() const {
  const std::string_view code = field_of(native(), PG_DIAG_SQLSTATE);
  return code.size() == 5 ? code : "08006";
}

void refuse_aborted() {
  throw transaction_aborted{
      "an earlier error aborted the transaction; roll it back and run it again"};
}

void result::raise() const {
  if (sqlstate() == "25P02") refuse_aborted();
  std::string message = PQresultErrorMessage(native());
  message.erase(message.find_last_not_of('\n') + 1);
  throw soci::postgresql_soci_error{message.empty() ? "the connection was lost" : message,
                                    sqlstate().data()};
}

}  // namespace larder::sql::postgresql
