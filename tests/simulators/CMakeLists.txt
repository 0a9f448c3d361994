# sim_cuda and sim_hip: see gpusim.h. They exist if their modules do.
add_library(sim_machine OBJECT calls.cpp capture.cpp control.cpp objects.cpp schedule.cpp)
gputimer_configure_target(sim_machine)

add_library(sim_host_clock OBJECT host_clock.cpp)
gputimer_configure_target(sim_host_clock)
target_link_options(sim_host_clock INTERFACE -rdynamic)

function(gputimer_add_simulator backend file_name major headers)
  add_library(sim_${backend} SHARED ${backend}.cpp)
  gputimer_configure_target(sim_${backend})
  target_include_directories(sim_${backend} SYSTEM PRIVATE "${headers}")
  target_link_libraries(sim_${backend} PRIVATE sim_machine Threads::Threads ${CMAKE_DL_LIBS})
  # The two export the same control functions, and may share a process.
  target_link_options(sim_${backend} PRIVATE LINKER:-Bsymbolic)
  set_target_properties(sim_${backend} PROPERTIES
    OUTPUT_NAME ${file_name} SOVERSION ${major}
    LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/simulators>")
endfunction()

if(TARGET gputimer_cuda)
  gputimer_add_simulator(cuda cuda 1 "${GPUTIMER_CUDA_INCLUDE_DIR}")
endif()
if(TARGET gputimer_hip)
  gputimer_add_simulator(hip amdhip64 6 "${GPUTIMER_HIP_INCLUDE_DIR}")
  target_compile_definitions(sim_hip PRIVATE __HIP_PLATFORM_AMD__)
endif()
