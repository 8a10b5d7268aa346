# The PostgreSQL engine. lib/CMakeLists.txt includes this once larder_objects and the list
# private_libraries exist.

find_package(PostgreSQL 14 QUIET)
find_package(SOCI MODULE QUIET COMPONENTS postgresql)
if(PostgreSQL_FOUND AND TARGET SOCI::postgresql)
  set(postgresql_found ON)
else()
  set(postgresql_found OFF)
endif()
option(LARDER_WITH_POSTGRESQL "Build the PostgreSQL engine" ${postgresql_found})

# The scripts are in every build, so that `larder install --print` works anywhere.
foreach(script IN ITEMS install uninstall)
  set(script_file "${PROJECT_SOURCE_DIR}/schema/postgresql_${script}.sql")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${script_file}")
  file(READ "${script_file}" script_text)
  file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/embedded/postgresql_${script}.inc"
    CONTENT "R\"script(@script_text@)script\"\n" @ONLY)
endforeach()
target_include_directories(larder_objects PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/embedded")

if(LARDER_WITH_POSTGRESQL)
  if(NOT postgresql_found)
    message(FATAL_ERROR "LARDER_WITH_POSTGRESQL needs libpq 14 or later and SOCI's PostgreSQL "
      "backend. On Debian: apt-get install libpq-dev libsoci-dev")
  endif()
  file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/lib/sql/postgresql/*.cpp")
  target_sources(larder_objects PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP sql_postgresql)
  target_compile_definitions(larder_objects PUBLIC LARDER_WITH_POSTGRESQL)
  list(APPEND private_libraries SOCI::postgresql PostgreSQL::PostgreSQL)
endif()
