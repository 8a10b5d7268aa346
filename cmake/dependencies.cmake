# What the library links. larder-config.cmake.in and install.cmake tell consumers the same.

find_package(SOCI MODULE REQUIRED COMPONENTS sqlite3)
if(SOCI_VERSION VERSION_LESS 4.0.3 OR SOCI_VERSION VERSION_GREATER_EQUAL 4.1)
  message(FATAL_ERROR "larder supports SOCI 4.0.3 and later 4.0 releases, but ${SOCI_INCLUDE_DIR} "
    "has ${SOCI_VERSION}. SOCI 4.1 has another backend interface. Install 4.0.3, which is Debian "
    "12's libsoci-dev, and name its prefix in CMAKE_PREFIX_PATH if it is not the system's.")
endif()

find_package(Threads REQUIRED)
find_package(SQLite3 3.37 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(PkgConfig REQUIRED)
pkg_check_modules(larder_memcached REQUIRED IMPORTED_TARGET libmemcached>=1.1.4)
pkg_check_modules(larder_lz4 REQUIRED IMPORTED_TARGET liblz4)
