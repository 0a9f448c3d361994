gputimer_add_test_program(test_abuse model.cpp fork_under_load.cpp tour.cpp)
add_dependencies(test_abuse gputimer_scripted)
gputimer_run_test(abuse_model test_abuse ARGS [model])
gputimer_run_test(abuse_fork test_abuse ARGS [fork])
# The sanitizers' own allocators are not safe in the child of a program with busy threads.
set_tests_properties(abuse_fork PROPERTIES LABELS unsanitized)

# A program of its own, because it replaces operator new.
gputimer_add_test_program(test_allocations allocations.cpp tour.cpp)
add_dependencies(test_allocations gputimer_scripted)
gputimer_run_test(abuse_first_allocations test_allocations ARGS [first_use])
gputimer_run_test(abuse_later_allocations test_allocations ARGS [later_use])
set_tests_properties(abuse_first_allocations abuse_later_allocations PROPERTIES RESOURCE_LOCK tour_files)

add_executable(exit_in_state exit_in_state.cpp tour.cpp)
gputimer_configure_target(exit_in_state)
target_link_libraries(exit_in_state PRIVATE gputimer Threads::Threads)
add_dependencies(exit_in_state gputimer_scripted)
# What is still live once the drivers have gone is left alone on purpose, and is no leak.
foreach(state IN ITEMS pending_regions closed_gate blocked_waiter busy_threads late_destructor)
  gputimer_run_test(abuse_exit_${state} exit_in_state ARGS ${state}
                    ENVIRONMENT ASAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS=report_thread_leaks=0)
  set_tests_properties(abuse_exit_${state} PROPERTIES TIMEOUT 60)
endforeach()

add_executable(load_and_unload load_and_unload.cpp)
gputimer_configure_target(load_and_unload)
target_link_libraries(load_and_unload PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(load_and_unload gputimer)
gputimer_run_test(abuse_load_and_unload load_and_unload ARGS $<TARGET_FILE:gputimer>)
