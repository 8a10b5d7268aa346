# Servers, scratch databases and child processes, for the tests and the benchmarks.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(larder_support STATIC EXCLUDE_FROM_ALL ${sources})
target_include_directories(larder_support PUBLIC .. PRIVATE "${PROJECT_SOURCE_DIR}/lib")
target_link_libraries(larder_support PUBLIC
  larder::larder SOCI::sqlite3 SQLite::SQLite3 fmt::fmt Threads::Threads)
