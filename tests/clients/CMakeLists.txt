gputimer_add_test_program(test_cpp cpp/bench.cpp cpp/points.cpp cpp/regions.cpp)
add_dependencies(test_cpp gputimer_scripted)
gputimer_run_test(cpp_interface test_cpp)

add_library(script SHARED script.cpp)
gputimer_configure_target(script)
add_dependencies(script gputimer_scripted)
set_target_properties(script PROPERTIES LIBRARY_OUTPUT_DIRECTORY "$<1:${GPUTIMER_TEST_MODULE_DIR}>")
