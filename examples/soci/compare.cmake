# Fails unless the two programs print the same, and the cache did what shop.hpp says it does.

execute_process(COMMAND "${before}" OUTPUT_VARIABLE plain COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${after}" OUTPUT_VARIABLE cached ERROR_VARIABLE counted
  COMMAND_ERROR_IS_FATAL ANY)
if(NOT cached STREQUAL plain OR NOT counted STREQUAL "3 hits, 6 misses\n")
  message(FATAL_ERROR "before:\n${plain}after:\n${cached}${counted}")
endif()
