find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(NOT LARDER_WITH_POSTGRESQL)
  list(FILTER sources EXCLUDE REGEX "/postgresql[^/]*$")
endif()
add_executable(larder_bench ${sources})
target_link_libraries(larder_bench PRIVATE
  larder_support benchmark::benchmark PkgConfig::larder_memcached)
target_compile_definitions(larder_bench PRIVATE
  LARDER_TOOL="$<TARGET_FILE:larder_tool>"
  LARDER_COMPILER="${CMAKE_CXX_COMPILER}"
  LARDER_INCLUDE="${PROJECT_SOURCE_DIR}/include")
add_dependencies(larder_bench larder_tool)
