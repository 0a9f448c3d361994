find_package(OpenCL QUIET)
if(NOT TARGET gputimer_opencl OR NOT OpenCL_FOUND)
  gputimer_missing_test(opencl "no OpenCL headers and loader (Debian: ocl-icd-opencl-dev)")
  return()
endif()

add_library(opencl_workload STATIC workload.cpp)
gputimer_configure_target(opencl_workload)
target_link_libraries(opencl_workload PUBLIC OpenCL::OpenCL Threads::Threads)

gputimer_add_test_program(test_opencl rig.cpp)
target_link_libraries(test_opencl PRIVATE conformance opencl_workload)
gputimer_run_test(opencl_pocl test_opencl)
gputimer_run_test(opencl_pocl_out_of_order test_opencl ENVIRONMENT TEST_OPENCL_OUT_OF_ORDER=1)
