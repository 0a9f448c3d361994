# tests/clients/test_cpp.py runs these.
function(add_cpp_example name)
  add_executable(example_cpp_${name} ${name}.cpp)
  # Not gputimer_configure_target, whose C++20 would hide a header that needs more than C++17.
  set_target_properties(example_cpp_${name} PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
  target_compile_options(example_cpp_${name} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion $<$<BOOL:${GPUTIMER_WERROR}>:-Werror>)
  target_compile_definitions(example_cpp_${name} PRIVATE
    MANDELBROT_CL="${PROJECT_SOURCE_DIR}/examples/mandelbrot.cl")
  target_link_libraries(example_cpp_${name} PRIVATE gputimer::gputimer OpenCL::OpenCL ${ARGN})
endfunction()

find_package(OpenCL QUIET)
find_package(benchmark QUIET)
if(OpenCL_FOUND)
  add_cpp_example(opencl)
  if(benchmark_FOUND)
    add_cpp_example(google_benchmark benchmark::benchmark)
  endif()
endif()
