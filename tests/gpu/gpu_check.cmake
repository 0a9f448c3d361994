# What `./dev gpu-check` builds in place of the tests, which need Catch2.
add_subdirectory(tests/simulators)
add_subdirectory(tests/benchmarks)
add_subdirectory(examples/cuda)
include(tests/gpu/conformance.cmake)

get_directory_property(programs DIRECTORY tests/benchmarks BUILDSYSTEM_TARGETS)
list(FILTER programs INCLUDE REGEX "cuda|gpu")
add_custom_target(gpu_check_programs DEPENDS gputimer sim_cuda ${programs})
foreach(program IN ITEMS example_cuda example_cuda_graph conformance_cuda
                         conformance_opencl conformance_vulkan)
  if(TARGET ${program})
    add_dependencies(gpu_check_programs ${program})
  endif()
endforeach()
