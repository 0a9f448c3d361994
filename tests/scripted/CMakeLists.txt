gputimer_add_module(scripted "${GPUTIMER_TEST_MODULE_DIR}" module.cpp)

gputimer_add_test_program(test_scripted rig.cpp)
target_link_libraries(test_scripted PRIVATE conformance)
add_dependencies(test_scripted gputimer_scripted)
gputimer_run_test(scripted_stamps test_scripted)
gputimer_run_test(scripted_pairs test_scripted ENVIRONMENT SCRIPTED_PAIRS=1)
