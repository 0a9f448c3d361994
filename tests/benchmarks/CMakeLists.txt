# gputimer_add_benchmark(<name> <sources>...): a program that `./dev bench` finds and runs.
function(gputimer_add_benchmark name)
  add_executable(bench_${name} ${ARGN})
  gputimer_configure_target(bench_${name})
  target_link_libraries(bench_${name} PRIVATE gputimer Threads::Threads)
  set_target_properties(bench_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/benchmarks")
  if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    set_target_properties(bench_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

file(GLOB lists CONFIGURE_DEPENDS *.cmake)
foreach(list IN LISTS lists)
  include("${list}")
endforeach()
