find_package(CLI11 REQUIRED)
pkg_check_modules(larder_libedit REQUIRED IMPORTED_TARGET libedit)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(larder_tool ${sources})
set_target_properties(larder_tool PROPERTIES OUTPUT_NAME larder UNITY_BUILD_BATCH_SIZE 0)
# CLI11 takes as long to compile as all the rest, so the two are built side by side.
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(larder_tool PRIVATE LARDER_VERSION="${PROJECT_VERSION}")
target_link_libraries(larder_tool PRIVATE
  larder::larder CLI11::CLI11 fmt::fmt PkgConfig::larder_libedit SQLite::SQLite3)
