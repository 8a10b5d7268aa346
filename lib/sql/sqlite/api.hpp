#pragma once

// SOCI 4.0 includes sqlite3.h inside a namespace of its own, and 4.1 does not include it at all.
// This order works with both. Nothing else may include either header.

#define SQLITE_ENABLE_PREUPDATE_HOOK
#include <soci/sqlite3/soci-sqlite3.h>

namespace sqlite_api {
#include <sqlite3.h>
}

namespace larder::sql::sqlite {
using namespace sqlite_api;
}
