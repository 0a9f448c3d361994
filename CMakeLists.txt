cmake_minimum_required(VERSION 3.21)

file(STRINGS capi/include/gputimer/base.h version_lines REGEX "^#define GPT_VERSION_[A-Z]+ ")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts . version)
project(gputimer VERSION ${version} DESCRIPTION "How long work took on the device" LANGUAGES C CXX)

option(GPUTIMER_BUILD_TESTS "Build the tests, examples and benchmarks" OFF)
option(GPUTIMER_BUILD_PYTHON "Build the Python extension" OFF)
option(GPUTIMER_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/targets.cmake)
find_package(Threads REQUIRED)

add_subdirectory(core)
add_subdirectory(capi)
add_subdirectory(core/backends)
include(cmake/install.cmake)

if(GPUTIMER_BUILD_PYTHON)
  add_subdirectory(bindings/python)
endif()
if(GPUTIMER_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
