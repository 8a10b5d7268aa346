#pragma once

#include <larder/options.hpp>

#include "sql/postgresql/line.hpp"
#include "sql/postgresql/relations.hpp"
#include "sql/postgresql/routines.hpp"

#include <string>
#include <string_view>
#include <unordered_map>

namespace larder::sql::postgresql {

/// The schema as one snapshot had it. It never changes; a new fingerprint means a new catalog.
class catalog {
 public:
  catalog(line& from, const options& user);

  /// Null for the server's own relations, temporary ones, and those made since.
  [[nodiscard]] const relation* find(Oid id) const;

  /// As in `pg_type`: `int4`, `timestamptz`. Empty if unknown.
  [[nodiscard]] std::string_view type_name(Oid type) const;

  /// Whether a value of the type may be written as `now` or `today`. Errs towards yes.
  [[nodiscard]] bool may_hold_time(Oid type) const;

  std::string fingerprint;
  relation_map relations;
  routines code;
  bool has_deferred_triggers = false;  ///< Of users' own, and not those behind a constraint.

  /// The quoted name of the schema that holds the journal. Empty if larder is not installed.
  std::string home;

 private:
  struct type_facts {
    std::string name;
    bool may_hold_time;
  };

  std::unordered_map<Oid, type_facts> types_;
};

/// Selects the home, if there is one.
inline constexpr std::string_view home_sql =
    "SELECT pronamespace::regnamespace::text AS larder_home FROM pg_catalog.pg_proc "
    "WHERE proname = 'larder_sample' AND prosecdef "
    "ORDER BY pronamespace::regnamespace::text <> 'larder', oid LIMIT 1";

}  // namespace larder::sql::postgresql
