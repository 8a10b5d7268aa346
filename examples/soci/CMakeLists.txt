add_executable(example_soci_before before.cpp)
target_link_libraries(example_soci_before PRIVATE SOCI::core SOCI::sqlite3)

add_executable(example_soci_after after.cpp)
target_link_libraries(example_soci_after PRIVATE larder::larder)

add_test(NAME example_soci COMMAND "${CMAKE_COMMAND}"
  "-Dbefore=$<TARGET_FILE:example_soci_before>" "-Dafter=$<TARGET_FILE:example_soci_after>"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/compare.cmake")
