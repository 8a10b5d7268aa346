# One Debian package of all that is installed: `cmake --workflow --preset deb`.

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The larder project" CACHE STRING "The package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION
  "A C++20 library that runs SQL through SOCI and caches the results in the\n\
process and in memcached, with its headers and the larder command.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS memcached)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ${BUILD_SHARED_LIBS})

set(CPACK_DEBIAN_PACKAGE_DEPENDS "libsoci-dev, libboost-dev, nlohmann-json3-dev")
if(BUILD_SHARED_LIBS)
  set(CPACK_STRIP_FILES ON)
else()
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS
    ", pkg-config, libsqlite3-dev, libmemcached-dev, liblz4-dev, libssl-dev, libfmt-dev")
  if(LARDER_WITH_POSTGRESQL)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libpq-dev")
  endif()
endif()

include(CPack)
