#include "support/test_database.hpp"

#include "support/sqlite_database.hpp"

namespace support {

std::unique_ptr<test_database> test_database::create(engine kind) {
  return std::make_unique<sqlite_database>(kind == engine::sqlite_wal ? "wal" : "delete");
}

}  // namespace support
