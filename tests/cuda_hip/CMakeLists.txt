# One set of cases, linked once to each simulator.
add_library(cuda_hip_cases OBJECT rig.cpp)
gputimer_configure_target(cuda_hip_cases)
gputimer_compile_quickly(cuda_hip_cases)
target_link_libraries(cuda_hip_cases PUBLIC test_support)

# 11.4 has no gates, and 11.8 no context ids.
set(cuda_versions 11.4 11.8 13.0)
set(hip_versions 5.2 6.2 7.0)

foreach(backend IN ITEMS cuda hip)
  if(NOT TARGET gputimer_${backend})
    gputimer_missing_test(${backend} "the ${backend} module's headers are missing")
    continue()
  endif()
  gputimer_add_test_program(test_${backend})
  target_link_libraries(test_${backend} PRIVATE cuda_hip_cases conformance sim_${backend})
  foreach(version IN LISTS ${backend}_versions)
    gputimer_run_test(${backend}_${version}_simulated test_${backend}
                      ENVIRONMENT GPUSIM_VERSION=${version})
  endforeach()
endforeach()
