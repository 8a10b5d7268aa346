#pragma once

#include "sql/postgresql/line.hpp"

#include <set>
#include <string>

namespace larder::sql::postgresql {

struct purity {
  /// Why a result that uses the functions cannot be cached, if so.
  std::string bypass;

  /// None of them can write, or leave anything on the connection.
  bool only_read = true;
};

purity judge_functions(line& on, const std::set<Oid>& functions);

}  // namespace larder::sql::postgresql
