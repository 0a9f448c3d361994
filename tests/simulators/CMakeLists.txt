# sim_cuda and sim_hip: see gpusim.h. They exist if their modules do.
add_library(sim_machine OBJECT
            calls.cpp capture.cpp control.cpp kernels.cpp objects.cpp ptx.cpp schedule.cpp)
gputimer_configure_target(sim_machine)

add_library(sim_host_clock OBJECT host_clock.cpp)
gputimer_configure_target(sim_host_clock)
target_link_options(sim_host_clock INTERFACE -rdynamic)

# The remaining arguments are the library's properties.
function(gputimer_add_simulator target front headers)
  add_library(${target} SHARED ${front})
  gputimer_configure_target(${target})
  target_compile_definitions(${target} PRIVATE __HIP_PLATFORM_AMD__)
  target_include_directories(${target} SYSTEM PRIVATE "${headers}")
  target_link_libraries(${target} PRIVATE sim_machine Threads::Threads ${CMAKE_DL_LIBS})
  # The two export the same control functions, and may share a process.
  target_link_options(${target} PRIVATE LINKER:-Bsymbolic)
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/simulators>" ${ARGN})
endfunction()

if(TARGET gputimer_cuda)
  gputimer_add_simulator(sim_cuda "cuda.cpp;cuda_application.cpp;cuda_bindings.cpp"
                         "${GPUTIMER_CUDA_INCLUDE_DIR}" OUTPUT_NAME cuda SOVERSION 1)
endif()
if(TARGET gputimer_hip)
  gputimer_add_simulator(sim_hip hip.cpp "${GPUTIMER_HIP_INCLUDE_DIR}"
                         OUTPUT_NAME amdhip64 SOVERSION 6)

  # As PyTorch's wheels have it: under a name that no search would try.
  gputimer_add_simulator(sim_hip_bundled hip.cpp "${GPUTIMER_HIP_INCLUDE_DIR}"
                         OUTPUT_NAME amdhip64 NO_SONAME ON
                         LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/simulators/bundled>")

  add_library(sim_hiprtc SHARED hiprtc.cpp)
  gputimer_configure_target(sim_hiprtc)
  target_compile_definitions(sim_hiprtc PRIVATE
                             STAMP_PTX="${PROJECT_SOURCE_DIR}/core/backends/cuda/stamp.ptx")
  set_target_properties(sim_hiprtc PROPERTIES OUTPUT_NAME hiprtc
                        LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/simulators>")
  add_dependencies(sim_hip sim_hip_bundled sim_hiprtc)
endif()
