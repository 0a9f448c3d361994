# tests/sycl defines the command, and says why if it cannot.
if(NOT COMMAND gputimer_icpx)
  return()
endif()

gputimer_icpx(example_sycl_kernel kernel.cpp "-I${PROJECT_SOURCE_DIR}/capi/include"
              "$<TARGET_LINKER_FILE:gputimer>" "-Wl,-rpath,${GPUTIMER_LIBRARY_DIR}")
add_custom_target(example_sycl ALL DEPENDS example_sycl_kernel)
add_dependencies(example_sycl gputimer)
add_test(NAME example_sycl_kernel COMMAND "${CMAKE_CURRENT_BINARY_DIR}/example_sycl_kernel")
set_tests_properties(example_sycl_kernel PROPERTIES
  ENVIRONMENT ONEAPI_DEVICE_SELECTOR=opencl:cpu PASS_REGULAR_EXPRESSION "\\(within 1%\\)")
