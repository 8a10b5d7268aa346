// before.cpp with the cache. Only the opening of the session differs.

#include <larder/soci.hpp>

#include "shop.hpp"

int main() try {
  const larder::database db{"sqlite3://:memory:"};
  soci::session sql{larder::backend(db), ""};
  run_shop(sql);

  const larder::statistics counted = db.stats();
  std::cerr << counted.hits << " hits, " << counted.misses << " misses\n";
} catch (const std::exception& problem) {
  std::cerr << problem.what() << '\n';
  return 1;
}
