# Keeps the conformance suite of `./dev gpu-check` working until a GPU is at hand.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  return()
endif()
include(conformance.cmake)
if(TARGET conformance_cuda)
  gputimer_run_test(gpu_rig_simulated conformance_cuda
                    ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/simulators")
endif()
