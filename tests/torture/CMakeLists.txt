find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(larder_torture ${sources})
target_link_libraries(larder_torture PRIVATE larder_support CLI11::CLI11)

set(engines wal journal)
foreach(engine IN LISTS engines)
  add_test(NAME torture_${engine}
    COMMAND larder_torture --engine ${engine} --reads 60000 --faults 40 --seed 1 --least-hits 30)
  set_tests_properties(torture_${engine} PROPERTIES TIMEOUT 900)
endforeach()
