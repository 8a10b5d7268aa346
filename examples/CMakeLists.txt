# Each .cpp here is one program, which fails if the cache does not do what it prints.
file(GLOB programs CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  add_executable(example_${name} "${source}")
  target_link_libraries(example_${name} PRIVATE larder::larder)
  target_compile_definitions(example_${name} PRIVATE
    EXAMPLE_SCHEMA="${PROJECT_SOURCE_DIR}/schema/examples.sql")
  add_test(NAME example_${name} COMMAND example_${name})
endforeach()

# Larger examples have a folder each.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
