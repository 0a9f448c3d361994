find_package(OpenCL QUIET)
if(NOT TARGET gputimer_opencl OR NOT OpenCL_FOUND)
  return()
endif()

# A library, so that each language times the same C loops in its own process.
add_library(c_loops SHARED c_loops.c c_queue.cpp)
gputimer_configure_target(c_loops)
target_link_libraries(c_loops PRIVATE gputimer opencl_workload)
set_target_properties(c_loops PROPERTIES LIBRARY_OUTPUT_DIRECTORY "$<1:${GPUTIMER_TEST_MODULE_DIR}>")

gputimer_add_benchmark(cpp cpp.cpp)
target_link_libraries(bench_cpp PRIVATE c_loops)
