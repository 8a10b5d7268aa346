pkg_check_modules(larder_httplib IMPORTED_TARGET cpp-httplib)
find_package(CLI11 QUIET)
if(NOT (larder_httplib_FOUND AND CLI11_FOUND))
  if(testing)
    message(FATAL_ERROR "The blog example needs cpp-httplib and CLI11")
  endif()
  message(STATUS "Leaving out the blog example, which needs cpp-httplib and CLI11")
  return()
endif()

add_executable(example_blog main.cpp model.cpp pages.cpp routes.cpp)
target_link_libraries(example_blog PRIVATE
  larder::larder PkgConfig::larder_httplib CLI11::CLI11 fmt::fmt Threads::Threads)
