#include "support/test_database.hpp"

#include "support/postgres_database.hpp"
#include "support/sqlite_database.hpp"

namespace support {

std::unique_ptr<test_database> test_database::create(engine kind) {
#ifdef LARDER_WITH_POSTGRESQL
  if (kind == engine::postgresql) return std::make_unique<postgres_database>();
#endif
  return std::make_unique<sqlite_database>(kind == engine::sqlite_wal ? "wal" : "delete");
}

}  // namespace support
