# Servers, scratch databases and child processes, for the tests and the benchmarks.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(NOT LARDER_WITH_POSTGRESQL)
  list(FILTER sources EXCLUDE REGEX "/postgres[^/]*$")
endif()
add_library(larder_support STATIC EXCLUDE_FROM_ALL ${sources})
target_include_directories(larder_support PUBLIC .. PRIVATE "${PROJECT_SOURCE_DIR}/lib")
target_link_libraries(larder_support PUBLIC
  larder::larder SOCI::sqlite3 SQLite::SQLite3 fmt::fmt Threads::Threads)

if(LARDER_WITH_POSTGRESQL)
  find_package(PostgreSQL REQUIRED)
  find_package(SOCI MODULE REQUIRED COMPONENTS postgresql)
  # Debian keeps the server's programs off the PATH.
  file(GLOB server_folders /usr/lib/postgresql/*/bin /usr/pgsql-*/bin)
  list(SORT server_folders COMPARE NATURAL ORDER DESCENDING)
  find_path(LARDER_POSTGRESQL_BIN initdb HINTS ${server_folders} ENV PATH
    DOC "The folder with PostgreSQL's initdb, postgres and psql")
  target_compile_definitions(larder_support
    PUBLIC LARDER_WITH_POSTGRESQL PRIVATE LARDER_POSTGRESQL_BIN="${LARDER_POSTGRESQL_BIN}")
  target_link_libraries(larder_support PUBLIC SOCI::postgresql PostgreSQL::PostgreSQL)
endif()
