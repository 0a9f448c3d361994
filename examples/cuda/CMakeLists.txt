find_package(CUDAToolkit QUIET)
if(NOT TARGET gputimer_cuda OR NOT CUDAToolkit_NVCC_EXECUTABLE OR NOT TARGET CUDA::cudart_static)
  if(GPUTIMER_BUILD_TESTS)
    gputimer_missing_test(example_cuda "no CUDA Toolkit")
  endif()
  return()
endif()

# nvcc only compiles, so that the link has this build's flags, such as a sanitizer's.
add_custom_command(OUTPUT saxpy.o DEPENDS saxpy.cu
  COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -c "${CMAKE_CURRENT_SOURCE_DIR}/saxpy.cu" -o saxpy.o
          "-I${PROJECT_SOURCE_DIR}/capi/include" -Xcompiler=-fPIC
  VERBATIM)
add_executable(example_cuda "${CMAKE_CURRENT_BINARY_DIR}/saxpy.o")
set_target_properties(example_cuda PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(example_cuda PRIVATE gputimer CUDA::cudart_static)

add_test(NAME example_cuda COMMAND example_cuda)
set_tests_properties(example_cuda PROPERTIES
  PASS_REGULAR_EXPRESSION "saxpy took [0-9.]*[1-9][0-9.]* us"
  SKIP_REGULAR_EXPRESSION "cudaError(InsufficientDriver|NoDevice|StubLibrary)"
  LABELS unsanitized)
