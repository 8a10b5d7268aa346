# What the library links. The installed package reads this file too.

find_package(Threads REQUIRED)
find_package(SOCI 4.0.3...<4.1 MODULE REQUIRED COMPONENTS sqlite3)
find_package(SQLite3 3.37 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(PkgConfig REQUIRED)
pkg_check_modules(larder_memcached REQUIRED IMPORTED_TARGET libmemcached>=1.1.4)
pkg_check_modules(larder_lz4 REQUIRED IMPORTED_TARGET liblz4)
