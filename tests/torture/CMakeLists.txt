find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(larder_torture ${sources})
target_link_libraries(larder_torture PRIVATE larder_support CLI11::CLI11)

# Enough faults for each kind to strike once.
function(short_torture engine reads)
  add_test(NAME torture_${engine}
    COMMAND larder_torture --engine ${engine} --reads ${reads} --faults 41 --seed 1 --least-hits 30)
  set_tests_properties(torture_${engine} PROPERTIES TIMEOUT 900)
endfunction()

short_torture(wal 60000)
short_torture(journal 60000)
if(LARDER_WITH_POSTGRESQL)
  short_torture(postgresql 15000)
endif()
