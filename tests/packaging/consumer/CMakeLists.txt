# Another project that uses larder: an installed one, or the one at LARDER_GIT_URL.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(LARDER_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(larder GIT_REPOSITORY "${LARDER_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(larder)
else()
  find_package(larder 0.1 REQUIRED)
endif()

if(DEFINED BUILD_TESTING OR CMAKE_BUILD_TYPE OR CMAKE_MODULE_PATH OR TARGET larder_tool)
  message(FATAL_ERROR "larder changed this project's own settings")
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE larder::larder)
