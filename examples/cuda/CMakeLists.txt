find_package(CUDAToolkit QUIET)
if(NOT TARGET gputimer_cuda OR NOT CUDAToolkit_NVCC_EXECUTABLE OR NOT TARGET CUDA::cudart_static)
  if(GPUTIMER_BUILD_TESTS)
    gputimer_missing_test(example_cuda "no CUDA Toolkit")
  endif()
  return()
endif()

# nvcc only compiles, so that the link has this build's flags, such as a sanitizer's.
function(add_cuda_example target source prints)
  add_custom_command(OUTPUT ${source}.o DEPENDS ${source}.cu checks.hpp
    COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -c "${CMAKE_CURRENT_SOURCE_DIR}/${source}.cu"
            -o ${source}.o "-I${PROJECT_SOURCE_DIR}/capi/include" -Xcompiler=-fPIC
    VERBATIM)
  add_executable(${target} "${CMAKE_CURRENT_BINARY_DIR}/${source}.o")
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${target} PRIVATE gputimer CUDA::cudart_static)

  add_test(NAME ${target} COMMAND ${target})
  set_tests_properties(${target} PROPERTIES
    PASS_REGULAR_EXPRESSION "${prints}"
    SKIP_REGULAR_EXPRESSION "cudaError(InsufficientDriver|NoDevice|StubLibrary)"
    LABELS unsanitized)
endfunction()

add_cuda_example(example_cuda saxpy "saxpy took [0-9.]*[1-9][0-9.]* us")
add_cuda_example(example_cuda_graph decode "decode +60 .*layer +240 .*replayed")
