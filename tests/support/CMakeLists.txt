add_library(test_support STATIC checks.cpp child_process.cpp reports.cpp)
gputimer_configure_target(test_support)
gputimer_compile_quickly(test_support)
target_link_libraries(test_support PUBLIC gputimer Catch2::Catch2 Threads::Threads ${CMAKE_DL_LIBS})
