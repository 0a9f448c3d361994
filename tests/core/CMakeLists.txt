# Modules that the loader must refuse.
gputimer_add_module(outdated "${GPUTIMER_TEST_MODULE_DIR}" bad_modules/outdated.cpp)
gputimer_add_module(noentry "${GPUTIMER_TEST_MODULE_DIR}" bad_modules/no_entry.cpp)
file(WRITE "${GPUTIMER_TEST_MODULE_DIR}/gputimer_garbage.so" "This is no library.")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
gputimer_add_test_program(test_core ${sources} "${PROJECT_SOURCE_DIR}/core/base/failure.cpp"
                          "${PROJECT_SOURCE_DIR}/core/base/handle_table.cpp")
add_dependencies(test_core gputimer_scripted gputimer_outdated gputimer_noentry)
gputimer_run_test(core test_core)
