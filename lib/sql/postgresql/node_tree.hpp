#pragma once

#include <libpq-fe.h>

#include <set>
#include <string_view>

namespace larder::sql::postgresql {

/// What parse trees mention, from the text in which the server keeps those of views, policies and
/// routines: `{OPEXPR :opno 96 :opfuncid 65 ...}`. Names in them are resolved already.
struct tree_contents {
  void add(std::string_view tree);

  std::set<Oid> functions;  ///< Those behind operators, casts and aggregates too.
  std::set<Oid> constant_types;
  std::set<Oid> parsed_types;  ///< Types that a value is cast to by way of text.

  /// Those that it sorts, groups or compares rows by, and casts to. Their code is not in the tree.
  std::set<Oid> operators;
  std::set<Oid> domains;

  /// Why the result depends on more than the tables' data, if a node shows that. A literal.
  std::string_view unstable;
};

}  // namespace larder::sql::postgresql
