if(NOT TARGET gputimer_hip)
  return()
endif()

function(add_hip_example name runtime)
  add_executable(${name} memset.cpp)
  gputimer_configure_target(${name})
  target_compile_definitions(${name} PRIVATE __HIP_PLATFORM_AMD__)
  target_include_directories(${name} SYSTEM PRIVATE "${GPUTIMER_HIP_INCLUDE_DIR}")
  target_link_libraries(${name} PRIVATE gputimer ${runtime})
endfunction()

add_hip_example(example_hip_simulated sim_hip)
add_test(NAME example_hip_simulated COMMAND example_hip_simulated)
set_tests_properties(example_hip_simulated PROPERTIES
  PASS_REGULAR_EXPRESSION "256 MiB +[1-9][0-9.]* us")

find_library(GPUTIMER_HIP_LIBRARY amdhip64 HINTS "${GPUTIMER_HIP_INCLUDE_DIR}/../lib")
if(GPUTIMER_HIP_LIBRARY)
  add_hip_example(example_hip "${GPUTIMER_HIP_LIBRARY}")
endif()
