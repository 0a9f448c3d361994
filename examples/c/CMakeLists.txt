# add_c_example(<name> <what its output must match>)
function(add_c_example name expected)
  add_executable(example_c_${name} ${name}.c)
  gputimer_configure_target(example_c_${name})
  set_target_properties(example_c_${name} PROPERTIES
    C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
  target_link_libraries(example_c_${name} PRIVATE gputimer)
  add_test(NAME example_c_${name} COMMAND example_c_${name})
  set_tests_properties(example_c_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

add_c_example(best_device "Timed as +[0-9.]*[1-9][0-9.]* ms")
add_c_example(cpu "took [0-9.]*[1-9][0-9.]* ms")
add_c_example(regions "  solve +100 ")

find_package(OpenCL QUIET)
if(TARGET gputimer_opencl AND OpenCL_FOUND)
  add_c_example(opencl "1024 x 1024 +[0-9.]*[1-9][0-9.]* ms")
  target_link_libraries(example_c_opencl PRIVATE OpenCL::OpenCL)
  if(NOT DEFINED ENV{CI})
    set_tests_properties(example_c_opencl PROPERTIES
      SKIP_REGULAR_EXPRESSION "no usable OpenCL device")
  endif()
endif()
