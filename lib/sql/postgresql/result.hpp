#pragma once

#include "base/text.hpp"

#include <libpq-fe.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace larder::sql::postgresql {

/// The server's answer to one command, in text form.
class result {
 public:
  result() = default;
  explicit result(PGresult* owned) : native_{owned} {}

  [[nodiscard]] PGresult* native() const { return native_.get(); }

  [[nodiscard]] bool failed() const { return PQresultStatus(native()) == PGRES_FATAL_ERROR; }

  /// Of a failure. One that the server did not report is a lost connection.
  [[nodiscard]] std::string_view sqlstate() const;

  /// Throws the failure as SOCI's own backend would, or as `refuse_aborted` does.
  [[noreturn]] void raise() const;

  /// Such as `UPDATE 3`.
  [[nodiscard]] std::string_view tag() const { return PQcmdStatus(native()); }

  [[nodiscard]] int rows() const { return PQntuples(native()); }
  [[nodiscard]] int columns() const { return PQnfields(native()); }

  /// Empty for NULL. A NUL follows it.
  [[nodiscard]] std::string_view text(int row = 0, int column = 0) const {
    return {PQgetvalue(native(), row, column),
            static_cast<std::size_t>(PQgetlength(native(), row, column))};
  }
  [[nodiscard]] bool truth(int row = 0, int column = 0) const { return text(row, column) == "t"; }

  /// Zero for NULL.
  template <class Number = Oid>
  [[nodiscard]] Number number(int row = 0, int column = 0) const {
    return base::parse<Number>(text(row, column)).value_or(0);
  }

 private:
  struct clear {
    void operator()(PGresult* owned) const { PQclear(owned); }
  };

  std::unique_ptr<PGresult, clear> native_;
};

/// Throws `transaction_aborted`, for a statement after one that failed.
[[noreturn]] void refuse_aborted();

/// A field of an error or a notice; empty if it has none.
std::string_view field_of(const PGresult* message, int field);

}  // namespace larder::sql::postgresql
