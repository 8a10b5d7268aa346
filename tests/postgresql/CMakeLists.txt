if(LARDER_WITH_POSTGRESQL)
  larder_tests()
endif()
