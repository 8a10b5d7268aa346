#include "sql/postgresql/catalog.hpp"

#include "base/scope_exit.hpp"
#include "sql/postgresql/fingerprint.hpp"
#include "sql/postgresql/pipeline.hpp"

namespace larder::sql::postgresql {
namespace {

// The categories are: boolean, number, string, other, bits, address, shape, enum, interval,
// internal.
constexpr const char* types_sql = R"(
SELECT t.oid AS larder_type, t.typname,
  coalesce(e.typcategory, t.typcategory) NOT IN ('B', 'N', 'S', 'U', 'V', 'I', 'G', 'E', 'T', 'Z', 'X')
FROM pg_type t LEFT JOIN pg_type e ON e.oid = t.typelem AND t.typcategory = 'A')";

constexpr const char* deferred_triggers_sql =
    "SELECT EXISTS (SELECT FROM pg_catalog.pg_trigger WHERE tgdeferrable AND NOT tgisinternal) "
    "AS larder_defers";

}  // namespace

catalog::catalog(line& from, const options& user) {
  const base::scope_exit end{[&] { from.roll_back(); }};
  pipeline commands{from};
  commands.once("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
  const std::size_t print = commands.kept(fingerprint_sql);
  const std::size_t homes = commands.kept(home_sql);
  const std::size_t type_list = commands.once(types_sql);
  const std::size_t defers = commands.once(deferred_triggers_sql);
  commands.run();
  relations = read_relations(from, user);
  code = routines{from};

  fingerprint = commands[print].text();
  has_deferred_triggers = commands[defers].truth();
  if (commands[homes].rows() > 0) home = commands[homes].text();
  const result& all_types = commands[type_list];
  for (int row = 0; row < all_types.rows(); ++row) {
    types_[all_types.number(row)] = {std::string{all_types.text(row, 1)}, all_types.truth(row, 2)};
  }
}

const relation* catalog::find(Oid id) const {
  const auto found = relations.find(id);
  return found != relations.end() ? &found->second : nullptr;
}

std::string_view catalog::type_name(Oid type) const {
  const auto found = types_.find(type);
  return found != types_.end() ? std::string_view{found->second.name} : "";
}

bool catalog::may_hold_time(Oid type) const {
  const auto found = types_.find(type);
  return found == types_.end() || found->second.may_hold_time;
}

}  // namespace larder::sql::postgresql
