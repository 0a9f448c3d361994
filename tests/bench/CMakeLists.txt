# The policy has no device and no clock, so its objects link without the rest of core.
set(policy "analysis|batching|heavy_calls|options|policy|results|selection|statistics")
set(policy_objects "/(bench/(${policy})|format/text|failure)\\.cpp")
gputimer_add_test_program(test_bench statistics.cpp policy.cpp loop.cpp lifetime.cpp layouts.cpp
                          assertions.cpp verdicts.cpp fastest.cpp across_runs.cpp synthetic.cpp
                          "$<FILTER:$<TARGET_OBJECTS:gputimer_core>,INCLUDE,${policy_objects}>")
set_source_files_properties(synthetic.cpp PROPERTIES COMPILE_OPTIONS -O2)
add_dependencies(test_bench gputimer_scripted)
gputimer_run_test(bench test_bench)

if(NOT TARGET gputimer_cuda)
  gputimer_missing_test(bench_on_simulator "no CUDA headers")
  return()
endif()
gputimer_add_test_program(test_bench_on_simulator simulator.cpp)
target_link_libraries(test_bench_on_simulator PRIVATE sim_cuda)
gputimer_run_test(bench_on_simulator test_bench_on_simulator)

file(GLOB nvml_hints "${PROJECT_SOURCE_DIR}/.deps/venv/lib/*/site-packages/nvidia/nvml_dev/include")
find_path(GPUTIMER_NVML_INCLUDE_DIR nvml.h HINTS ${nvml_hints} "${GPUTIMER_CUDA_INCLUDE_DIR}")
if(NOT GPUTIMER_NVML_INCLUDE_DIR)
  gputimer_missing_test(bench_sensors "no nvml.h (PyPI: nvidia-nvml-dev-cu12)")
  return()
endif()

# The test links these, so the library finds them in the process under their vendors' names.
add_library(fake_nvml SHARED fake_nvml.cpp)
add_library(fake_amd_smi SHARED fake_amd_smi.cpp)
add_library(sim_cuda_with_uuids SHARED device_uuids.cpp $<TARGET_OBJECTS:sim_cuda>)
foreach(target fake_nvml fake_amd_smi sim_cuda_with_uuids)
  gputimer_configure_target(${target})
  target_include_directories(${target} SYSTEM PRIVATE "${GPUTIMER_NVML_INCLUDE_DIR}"
                                                      "${GPUTIMER_CUDA_INCLUDE_DIR}")
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default)
endforeach()
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1)
set_target_properties(fake_amd_smi PROPERTIES OUTPUT_NAME amd_smi)
set_target_properties(sim_cuda_with_uuids PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/with_uuids")
target_link_libraries(sim_cuda_with_uuids PRIVATE sim_machine Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(sim_cuda_with_uuids PRIVATE LINKER:-Bsymbolic)

gputimer_add_test_program(test_bench_sensors sensors.cpp
                          "$<FILTER:$<TARGET_OBJECTS:gputimer_core>,INCLUDE,/amd_smi\\.cpp>")
target_link_libraries(test_bench_sensors PRIVATE fake_nvml fake_amd_smi sim_cuda_with_uuids
                                                 ${CMAKE_DL_LIBS})
target_link_options(test_bench_sensors PRIVATE LINKER:--no-as-needed)
gputimer_run_test(bench_sensors test_bench_sensors)
