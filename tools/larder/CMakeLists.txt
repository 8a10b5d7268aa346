find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(larder_tool ${sources})
set_target_properties(larder_tool PROPERTIES OUTPUT_NAME larder)
target_compile_definitions(larder_tool PRIVATE LARDER_VERSION="${PROJECT_VERSION}")
target_link_libraries(larder_tool PRIVATE larder::larder CLI11::CLI11 fmt::fmt)
