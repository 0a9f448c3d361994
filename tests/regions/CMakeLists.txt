file(GLOB sources CONFIGURE_DEPENDS *.cpp)
gputimer_add_test_program(test_regions ${sources})
add_dependencies(test_regions gputimer_scripted)
gputimer_run_test(regions test_regions)
