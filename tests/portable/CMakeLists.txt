# The tests that need no Catch2, and so also run in a cross build. They are strict C99, which
# keeps the headers so.
set(module_dir "${PROJECT_BINARY_DIR}/portable-modules")
gputimer_add_module(portable "${module_dir}" ../scripted/module.cpp)
file(WRITE "${module_dir}/gputimer_garbage${CMAKE_SHARED_MODULE_SUFFIX}" "This is no library.")

add_executable(test_portable main.c scripted_stream.cpp)
gputimer_configure_target(test_portable)
target_link_libraries(test_portable PRIVATE gputimer Threads::Threads)
add_dependencies(test_portable gputimer_portable)
# Windows looks for a program's libraries beside it.
set_target_properties(test_portable PROPERTIES
  C_STANDARD 99 C_EXTENSIONS OFF RUNTIME_OUTPUT_DIRECTORY "${GPUTIMER_LIBRARY_DIR}")

add_test(NAME portable COMMAND test_portable)
set_tests_properties(portable PROPERTIES ENVIRONMENT "GPUTIMER_BACKEND_PATH=${module_dir}")

# An emulator's kernel never vouches for the counter, so the library would not read it there.
add_executable(test_counter counter.cpp)
gputimer_configure_target(test_counter)
add_test(NAME counter COMMAND test_counter)
