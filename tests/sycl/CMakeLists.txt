# Intel's runtime races and leaks by itself, and brings its own C++ runtime.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  return()
endif()
if(TARGET dpcpp_runtime)
  get_target_property(prefix dpcpp_runtime PREFIX)
endif()
if(NOT TARGET dpcpp_runtime OR NOT EXISTS "${prefix}/bin/icpx")
  gputimer_missing_test(sycl "no DPC++ with icpx in GPUTIMER_SYCL_ROOT")
  return()
endif()
include(icpx.cmake)

gputimer_icpx(libsycl_workload.so workload.cpp -shared -fPIC)
add_custom_target(sycl_workload_file DEPENDS libsycl_workload.so)
add_library(sycl_workload INTERFACE)
add_dependencies(sycl_workload sycl_workload_file)
target_link_libraries(sycl_workload INTERFACE
  "${CMAKE_CURRENT_BINARY_DIR}/libsycl_workload.so" dpcpp_runtime)

add_library(sycl_early_barriers SHARED early_barriers.cpp)
gputimer_configure_target(sycl_early_barriers)
target_include_directories(sycl_early_barriers SYSTEM PRIVATE "${prefix}/include")
target_link_libraries(sycl_early_barriers PRIVATE ${CMAKE_DL_LIBS})

set(on_cpu ONEAPI_DEVICE_SELECTOR=opencl:cpu "OCL_ICD_VENDORS=${prefix}/etc/OpenCL/vendors")
gputimer_add_test_program(test_sycl queues.cpp rig.cpp)
target_link_libraries(test_sycl PRIVATE conformance sycl_early_barriers sycl_workload)
gputimer_run_test(sycl test_sycl ENVIRONMENT ${on_cpu})
gputimer_run_test(sycl_out_of_order test_sycl ENVIRONMENT ${on_cpu} TEST_SYCL_OUT_OF_ORDER=1)

add_library(sycl_other_runtime SHARED other_runtime.cpp)
set_target_properties(sycl_other_runtime PROPERTIES
  OUTPUT_NAME sycl SOVERSION 99 LIBRARY_OUTPUT_DIRECTORY other)
gputimer_add_test_program(test_sycl_guard guard.cpp)
add_dependencies(test_sycl_guard sycl_other_runtime)
target_link_libraries(test_sycl_guard PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(test_sycl_guard PRIVATE
  OTHER_RUNTIME="$<TARGET_FILE:sycl_other_runtime>")

# An empty file hides the real library, and a folder with no .icd file hides every driver.
set(nothing "${CMAKE_CURRENT_BINARY_DIR}/nothing")
file(GLOB runtime RELATIVE "${prefix}/lib" "${prefix}/lib/libsycl.so.*")
foreach(name IN LISTS runtime)
  file(WRITE "${nothing}/${name}" "")
endforeach()
gputimer_run_test(sycl_other_version test_sycl_guard ARGS [other_version])
gputimer_run_test(sycl_own_stream test_sycl_guard ARGS [own_stream]
                  ENVIRONMENT ${on_cpu} "LD_LIBRARY_PATH=${prefix}/lib")
gputimer_run_test(sycl_no_runtime test_sycl_guard ARGS [no_runtime]
                  ENVIRONMENT "LD_LIBRARY_PATH=${nothing}")
gputimer_run_test(sycl_no_device test_sycl_guard ARGS [no_device]
                  ENVIRONMENT ONEAPI_DEVICE_SELECTOR=opencl:cpu "OCL_ICD_VENDORS=${nothing}")

# Here, since its workload does not exist yet when tests/benchmarks is read.
gputimer_add_benchmark(sycl ../benchmarks/sycl.cpp)
target_link_libraries(bench_sycl PRIVATE sycl_workload)
