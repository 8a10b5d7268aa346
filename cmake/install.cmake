# The library, its headers, the tool, and the files by which CMake and pkg-config find them. The
# installed tree can be moved.

include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/larder")
set(generated "${PROJECT_BINARY_DIR}/package")

set(is_static ON)
set(soci_backends sqlite3)
set(pc_requires nlohmann_json)
set(pc_libraries -lsoci_core)
if(BUILD_SHARED_LIBS)
  set(is_static OFF)
  set(soci_backends "")
else()
  # Not Requires.private: with no shared library to find, `pkg-config --libs` alone must link.
  string(APPEND pc_requires " sqlite3 libmemcached liblz4 libcrypto fmt")
  set(pc_libraries "-lsoci_sqlite3 -lsoci_core -pthread")
  if(LARDER_WITH_POSTGRESQL)
    string(APPEND soci_backends " postgresql")
    string(APPEND pc_requires " libpq")
    string(PREPEND pc_libraries "-lsoci_postgresql ")
  endif()
endif()

install(TARGETS larder EXPORT larder-targets)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/larder" TYPE INCLUDE)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" DESTINATION "${CMAKE_INSTALL_DOCDIR}" OPTIONAL)
install(FILES "${PROJECT_SOURCE_DIR}/README.md" TYPE DOC OPTIONAL)

if(TARGET larder_tool)
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH tool_to_library "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    set_property(TARGET larder_tool APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${tool_to_library}")
  endif()
  install(TARGETS larder_tool)
endif()

install(EXPORT larder-targets NAMESPACE larder:: DESTINATION "${package_folder}")
configure_file(cmake/larder-config.cmake.in "${generated}/larder-config.cmake" @ONLY)
write_basic_package_version_file("${generated}/larder-config-version.cmake"
  COMPATIBILITY SameMinorVersion)
install(FILES "${generated}/larder-config.cmake" "${generated}/larder-config-version.cmake"
  cmake/FindSOCI.cmake DESTINATION "${package_folder}")

file(RELATIVE_PATH pc_to_headers
  "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
cmake_path(GET SOCI_core_LIBRARY PARENT_PATH soci_library_folder)
configure_file(cmake/larder.pc.in "${generated}/larder.pc" @ONLY)
install(FILES "${generated}/larder.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
