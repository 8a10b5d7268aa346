// A program on plain SOCI. after.cpp is the same program with the cache.

#include <soci/soci.h>
#include <soci/sqlite3/soci-sqlite3.h>

#include "shop.hpp"

int main() try {
  soci::session sql{soci::sqlite3, ":memory:"};
  run_shop(sql);
} catch (const std::exception& problem) {
  std::cerr << problem.what() << '\n';
  return 1;
}
