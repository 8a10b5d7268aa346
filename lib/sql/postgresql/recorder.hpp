#pragma once

#include "sql/changes.hpp"
#include "sql/postgresql/catalog.hpp"

#include <memory>
#include <set>
#include <string_view>

namespace larder::sql::postgresql {

/// Collects what a transaction writes from the notices that larder's triggers send. So it is the
/// server's word, and covers cascades, rules, other triggers and functions.
class recorder {
 public:
  /// Forgets the last transaction. Notices are read by this catalog's columns.
  void begin_transaction(std::shared_ptr<const catalog> names);

  void take(const PGresult* notice) noexcept;

  /// A mass write on the table and all its family.
  void add_mass(Oid table);

  changes written;

  /// How many notices have come, in all transactions.
  std::uint64_t notices = 0;

  /// The OIDs under which the written tables are fenced and journalled, in order.
  [[nodiscard]] std::vector<Oid> tables() const;

 private:
  void add_row(const relation& table, std::string_view old_row, std::string_view new_row);

  std::shared_ptr<const catalog> names_;
};

}  // namespace larder::sql::postgresql
