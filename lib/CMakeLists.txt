# The objects are a target of their own so that tests of the inner layers can link hidden symbols.
add_library(larder_objects OBJECT)
foreach(layer IN ITEMS base value store cache sql sql/sqlite core orm soci_backend)
  file(GLOB sources CONFIGURE_DEPENDS "${layer}/*.cpp")
  target_sources(larder_objects PRIVATE ${sources})
  string(MAKE_C_IDENTIFIER "${layer}" group)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP "${group}")
endforeach()

set(public_libraries SOCI::core nlohmann_json::nlohmann_json)
set(private_libraries
  SOCI::sqlite3 SQLite::SQLite3 PkgConfig::larder_memcached PkgConfig::larder_lz4 OpenSSL::Crypto
  fmt::fmt Threads::Threads)

include("${PROJECT_SOURCE_DIR}/cmake/postgresql.cmake")

find_path(LARDER_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
target_include_directories(larder_objects PUBLIC "${PROJECT_SOURCE_DIR}/include" .)
target_include_directories(larder_objects SYSTEM PUBLIC "${LARDER_XXHASH_INCLUDE_DIR}")
target_link_libraries(larder_objects PUBLIC ${public_libraries} ${private_libraries})
set_target_properties(larder_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  UNITY_BUILD_MODE GROUP)

add_library(larder $<TARGET_OBJECTS:larder_objects>)
add_library(larder::larder ALIAS larder)
target_compile_features(larder PUBLIC cxx_std_20)
target_include_directories(larder PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(larder PUBLIC ${public_libraries} PRIVATE ${private_libraries})
set_target_properties(larder PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
