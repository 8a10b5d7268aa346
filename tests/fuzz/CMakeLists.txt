# `run` builds and runs the fuzzers. They are compiled here too, so that they never fall behind.
foreach(target IN ITEMS entry lexer)
  add_library(fuzz_${target} OBJECT ${target}.cpp)
  target_link_libraries(fuzz_${target} PRIVATE larder_objects)
endforeach()
