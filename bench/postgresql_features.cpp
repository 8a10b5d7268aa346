// The interfaces and features on PostgreSQL, with the data of the SQLite cases and fsync off.

#include "features.hpp"
#include "reads.hpp"
#include "soci.hpp"

namespace bench::postgresql_features {

const dataset& unchanging() {
  static const dataset data{support::engine::postgresql};
  return data;
}

const dataset& changing() {
  static const dataset data{support::engine::postgresql};
  return data;
}

template <class Read>
void add_row_read(const std::string& label, Read read) {
  const std::string name = "PostgreSQL: " + label;
  add_hits(name, store::in_front_of_memcached, 2000, read, {}, unchanging);
  times_faster(name + " / prepared select", name, "PostgreSQL: soci/row");
  add_misses(name + ", miss", store::in_front_of_memcached, 2000, read, changing);
  times_the_cost(name + ", miss / prepared select", name + ", miss", "PostgreSQL: soci/row");
}

const bool registered = [] {
  add_uncached("PostgreSQL: soci/row", 2000, by_soci, unchanging);
  add_row_read("`find`", by_find);
  add_row_read("`where`", by_where);

  const features::ground on{"PostgreSQL: ", unchanging, changing, store::in_front_of_memcached};
  features::add_sized(on, 10, "10 rows");
  features::add_sized(on, 10'000, "10,000 rows");
  features::add_tool(on, 10, "10 rows", 5000);
  features::add_tool(on, 10'000, "10,000 rows", 50);
  drop_in::add_all("PostgreSQL: ", unchanging, store::in_front_of_memcached, 500, false);
  return true;
}();

}  // namespace bench::postgresql_features
