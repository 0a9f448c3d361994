# Later Catch2 releases from conda-forge need a newer libstdc++ than g++ 12's.
find_package(Catch2 3.3 QUIET)
if(NOT Catch2_FOUND)
  include(FetchContent)
  FetchContent_Declare(Catch2
    GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v3.6.0 GIT_SHALLOW ON)
  FetchContent_MakeAvailable(Catch2)
endif()

set(GPUTIMER_TEST_MODULE_DIR "${PROJECT_BINARY_DIR}/test-modules")

# A Catch2 program that is linked to the shared library. gputimer_run_test registers its runs.
function(gputimer_add_test_program name)
  add_executable(${name} ${ARGN})
  gputimer_configure_target(${name})
  gputimer_compile_quickly(${name})
  target_link_libraries(${name} PRIVATE test_support Catch2::Catch2WithMain)
endfunction()

# Catch2's macros take several times longer to compile when optimized, to no purpose.
function(gputimer_compile_quickly target)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:C,CXX>:-O0>)
endfunction()

# gputimer_run_test(<test> <program> [ARGS ...] [ENVIRONMENT NAME=value ...])
function(gputimer_run_test test program)
  cmake_parse_arguments(PARSE_ARGV 2 run "" "" "ARGS;ENVIRONMENT")
  add_test(NAME ${test} COMMAND ${program} ${run_ARGS})
  # Catch2 exits with 4 when it skipped every case, and also when four assertions failed.
  set_tests_properties(${test} PROPERTIES
    ENVIRONMENT "GPUTIMER_BACKEND_PATH=${GPUTIMER_TEST_MODULE_DIR};${run_ENVIRONMENT}"
    SKIP_REGULAR_EXPRESSION "test cases: +[0-9]+ \\| +[0-9]+ skipped\n"
    TIMEOUT 300)
endfunction()

# Stands in for tests that cannot be built here: skipped with the reason, and a failure in CI.
function(gputimer_missing_test test reason)
  add_test(NAME ${test}
           COMMAND sh -c "echo \"$0\"; test -z \"$CI\" && exit 77" "not built: ${reason}")
  set_tests_properties(${test} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
