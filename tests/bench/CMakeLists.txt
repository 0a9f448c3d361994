# The policy has no device and no clock, so its objects link without the rest of core.
set(policy_objects "/(bench/(batching|evidence|options|policy|results|statistics)|failure)\\.cpp")
gputimer_add_test_program(test_bench statistics.cpp policy.cpp loop.cpp lifetime.cpp layouts.cpp
                          claims.cpp synthetic.cpp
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
