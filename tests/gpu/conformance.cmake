# The programs conformance_<backend>, for a real GPU. They need no Catch2, and each exists if its
# backend's module, headers and loader do.
set(tests "${PROJECT_SOURCE_DIR}/tests")
set(backends "${PROJECT_SOURCE_DIR}/core/backends")

file(GLOB cases CONFIGURE_DEPENDS "${tests}/conformance/*.cpp" "${tests}/support/*.cpp")
add_library(small_conformance OBJECT ${cases} "${tests}/gpu/small_catch/main.cpp")
gputimer_configure_target(small_conformance)
target_compile_options(small_conformance PUBLIC -O0)
target_include_directories(small_conformance PUBLIC "${tests}/gpu/small_catch")
target_link_libraries(small_conformance PUBLIC gputimer Threads::Threads ${CMAKE_DL_LIBS})

function(add_conformance_program backend)
  add_executable(conformance_${backend} ${ARGN})
  gputimer_configure_target(conformance_${backend})
  target_link_libraries(conformance_${backend} PRIVATE small_conformance)
  set_target_properties(conformance_${backend} PROPERTIES
    OUTPUT_NAME ${backend} RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/conformance")
endfunction()

if(TARGET gputimer_cuda)
  add_conformance_program(cuda "${tests}/gpu/cuda_rig.cpp" "${backends}/cuda/driver.cpp"
                          "${backends}/events/vendor.cpp" "${backends}/vendor_library.cpp")
  target_include_directories(conformance_cuda SYSTEM PRIVATE "${GPUTIMER_CUDA_INCLUDE_DIR}"
                             "${PROJECT_BINARY_DIR}/core/backends/cuda")
endif()

find_package(OpenCL QUIET)
if(TARGET gputimer_opencl AND OpenCL_FOUND)
  add_conformance_program(opencl "${tests}/opencl/rig.cpp" "${tests}/opencl/workload.cpp")
  target_link_libraries(conformance_opencl PRIVATE OpenCL::OpenCL)
endif()

include("${tests}/vulkan/gpu.cmake")
if(TARGET vulkan_gpu)
  add_conformance_program(vulkan "${tests}/vulkan/fixture.cpp" "${tests}/vulkan/rig.cpp"
                          "${tests}/vulkan/shim.cpp")
  target_link_libraries(conformance_vulkan PRIVATE vulkan_gpu)
endif()
