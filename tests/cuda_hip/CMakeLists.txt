# One set of cases, linked once to each simulator.
function(add_cases name)
  add_library(${name} OBJECT ${ARGN})
  gputimer_configure_target(${name})
  gputimer_compile_quickly(${name})
  target_link_libraries(${name} PUBLIC test_support)
endfunction()

add_cases(cuda_hip_cases capture.cpp clock.cpp contexts.cpp events.cpp mechanisms.cpp
          replays.cpp rig.cpp sweep.cpp)
target_compile_definitions(cuda_hip_cases PRIVATE MODULE_FOLDER="${GPUTIMER_LIBRARY_DIR}/gputimer")
add_cases(cuda_hip_long_run long_run.cpp)

find_program(GPUTIMER_PTXAS ptxas HINTS ENV CUDA_PATH ENV CUDA_HOME PATHS /usr/local/cuda
             PATH_SUFFIXES bin)
file(REAL_PATH "${GPUTIMER_PTXAS}" ptxas)
cmake_path(GET ptxas PARENT_PATH toolkit_programs)

gputimer_add_test_program(test_cuda_hip_absent absent.cpp)
target_compile_definitions(test_cuda_hip_absent PRIVATE
  CUDA_STUB="${toolkit_programs}/../lib64/stubs/libcuda.so"
  SIMULATORS="${PROJECT_BINARY_DIR}/simulators")
set(nothing "${CMAKE_CURRENT_BINARY_DIR}/nothing")
file(WRITE "${nothing}/libcuda.so.1" "")
# Listing the devices would start these, and Mesa's leak.
set(no_other_drivers "OCL_ICD_VENDORS=${nothing}" "VK_ICD_FILENAMES=${nothing}/none.json")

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
                      ENVIRONMENT GPUSIM_VERSION=${version} ${no_other_drivers})
  endforeach()
  gputimer_run_test(${backend}_loading_simulated test_${backend} ARGS [loading])

  gputimer_add_test_program(test_${backend}_long_run)
  target_link_libraries(test_${backend}_long_run PRIVATE
                        cuda_hip_long_run sim_host_clock sim_${backend})
  gputimer_run_test(${backend}_long_run_simulated test_${backend}_long_run)

  add_executable(test_${backend}_exit exit.cpp)
  gputimer_configure_target(test_${backend}_exit)
  target_link_libraries(test_${backend}_exit PRIVATE gputimer sim_${backend})
  gputimer_run_test(${backend}_exit_simulated test_${backend}_exit)

  add_dependencies(test_cuda_hip_absent sim_${backend})
  gputimer_run_test(${backend}_absent test_cuda_hip_absent ARGS [${backend}]
                    ENVIRONMENT "LD_LIBRARY_PATH=${nothing}")
endforeach()

if(TARGET gputimer_cuda)
  gputimer_run_test(cuda_long_replays_simulated test_cuda ARGS [long])
  set_tests_properties(cuda_long_replays_simulated PROPERTIES LABELS unsanitized)
endif()

if(GPUTIMER_PTXAS)
  foreach(ptx IN ITEMS core/backends/cuda/spin.ptx core/backends/cuda/stamp.ptx
                       tests/gpu/fault.ptx tests/gpu/timer_step.ptx)
    cmake_path(GET ptx STEM name)
    add_test(NAME cuda_ptx_${name}
             COMMAND "${GPUTIMER_PTXAS}" --warning-as-error --gpu-name sm_90 -o ${name}.cubin
                     "${PROJECT_SOURCE_DIR}/${ptx}")
  endforeach()
else()
  gputimer_missing_test(cuda_ptx "no ptxas from the CUDA Toolkit")
endif()
