#pragma once

#include <larder/options.hpp>

#include "sql/postgresql/line.hpp"
#include "sql/table_info.hpp"

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace larder::sql::postgresql {

/// A table, a view or the like.
struct relation {
  char kind = 0;  ///< As in `pg_class.relkind`.
  table_info own;
  std::vector<Oid> parents;

  /// What stands for it in the cache. A write to a parent or a child can change what it holds, so
  /// all tables that inherit from each other are one: their root.
  std::shared_ptr<const table_info> family;

  /// Why reads of it cannot be cached, if so.
  std::string bypass;
};

using relation_map = std::map<Oid, relation>;

/// Every lasting relation that is not the server's own, or else just the one with the OID `only`.
relation_map read_relations(line& from, const options& user, Oid only = 0);

}  // namespace larder::sql::postgresql
