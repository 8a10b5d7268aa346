find_package(Catch2 2.13 REQUIRED)

# Makes one test program of all the sources in the calling folder, linked with the given libraries.
# It links the library's objects, so that the inner layers can be tested too.
function(larder_tests)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE
    larder_objects larder_support Catch2::Catch2WithMain ${ARGN})
  add_test(NAME ${folder} COMMAND ${folder}_tests)
  set_tests_properties(${folder} PROPERTIES TIMEOUT 900)
endfunction()

# Nothing else refers to the sanitizers' options, so the linker would leave them out.
target_link_options(larder_support INTERFACE LINKER:-u,__tsan_default_options)

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER lists EXCLUDE REGEX "/support/CMakeLists.txt$")
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
