#pragma once

#include "sql/connection.hpp"
#include "sql/sqlite/compiled.hpp"

#include <list>
#include <memory>

namespace larder::sql::sqlite {

/// One connection's selects that are stopped between rows. They belong to it and not to their
/// cursors, because they must end before it closes, and a cursor may outlive it.
class open_selects {
 public:
  /// `code` is on a row that has not been read. Nobody else may run it from now on.
  std::unique_ptr<sql::cursor> open(std::shared_ptr<compiled> code);

  [[nodiscard]] bool empty() const { return all_.empty(); }

  /// Their cursors throw from now on.
  void end_all() { all_.clear(); }

 private:
  class cursor;

  std::list<std::shared_ptr<compiled>> all_;
};

}  // namespace larder::sql::sqlite
