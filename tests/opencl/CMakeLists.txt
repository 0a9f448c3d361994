find_package(OpenCL QUIET)
if(NOT TARGET gputimer_opencl OR NOT OpenCL_FOUND)
  gputimer_missing_test(opencl "no OpenCL headers and loader (Debian: ocl-icd-opencl-dev)")
  return()
endif()

add_compile_definitions(OPENCL_MODULE="$<TARGET_FILE:gputimer_opencl>")

add_library(opencl_workload STATIC workload.cpp)
gputimer_configure_target(opencl_workload)
target_link_libraries(opencl_workload PUBLIC OpenCL::OpenCL Threads::Threads)

add_library(opencl_shim SHARED shim.cpp)
gputimer_configure_target(opencl_shim)
target_include_directories(opencl_shim SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(opencl_shim PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})

gputimer_add_test_program(test_opencl mechanisms.cpp real_driver.cpp rig.cpp)
target_link_libraries(test_opencl PRIVATE conformance opencl_workload)

add_executable(test_opencl_exit exit.cpp)
gputimer_configure_target(test_opencl_exit)
target_link_libraries(test_opencl_exit PRIVATE gputimer opencl_workload)

# run_on(<name of the runtime> [NAME=value ...])
function(run_on runtime)
  gputimer_run_test(opencl_${runtime} test_opencl ENVIRONMENT ${ARGN})
  gputimer_run_test(opencl_${runtime}_out_of_order test_opencl
                    ENVIRONMENT TEST_OPENCL_OUT_OF_ORDER=1 ${ARGN})
  gputimer_run_test(opencl_${runtime}_exit test_opencl_exit ENVIRONMENT ${ARGN})
  set_tests_properties(opencl_${runtime}_exit PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

set(only_pocl OCL_ICD_VENDORS=pocl.icd)
run_on(pocl ${only_pocl})

if(EXISTS "${GPUTIMER_SYCL_ROOT}/etc/OpenCL/vendors")
  # Intel's runtime needs a newer libstdc++ than the system's, and vanishes silently without it.
  # A folder with that alone keeps the rest of Intel's libraries, and its loader, out of the test.
  set(newer_libstdcxx "${CMAKE_CURRENT_BINARY_DIR}/newer-libstdc++")
  file(MAKE_DIRECTORY "${newer_libstdcxx}")
  file(CREATE_LINK "${GPUTIMER_SYCL_ROOT}/lib/libstdc++.so.6" "${newer_libstdcxx}/libstdc++.so.6"
       SYMBOLIC)
  run_on(intel "TEST_OPENCL_PLATFORM=Intel(R) OpenCL" "LD_LIBRARY_PATH=${newer_libstdcxx}"
               "OCL_ICD_VENDORS=${GPUTIMER_SYCL_ROOT}/etc/OpenCL/vendors")
  # The runtime has leaks and races of its own.
  set_tests_properties(opencl_intel opencl_intel_out_of_order opencl_intel_exit
                       PROPERTIES LABELS unsanitized)
else()
  gputimer_missing_test(opencl_intel "no Intel OpenCL runtime in GPUTIMER_SYCL_ROOT")
endif()

gputimer_add_test_program(test_opencl_shim false_stamps.cpp references.cpp vendor_habits.cpp)
target_link_libraries(test_opencl_shim PRIVATE opencl_shim opencl_workload)
gputimer_run_test(opencl_shim test_opencl_shim ENVIRONMENT ${only_pocl})

gputimer_add_test_program(test_opencl_devices allocations.cpp devices.cpp)
target_link_libraries(test_opencl_devices PRIVATE opencl_workload)
gputimer_run_test(opencl_devices test_opencl_devices ARGS [devices]
                  ENVIRONMENT RUSTICL_ENABLE=llvmpipe)
gputimer_run_test(opencl_allocations test_opencl_devices ARGS ~[devices] ENVIRONMENT ${only_pocl})
# Mesa's drivers leak, and the sanitizers replace operator new themselves.
set_tests_properties(opencl_devices opencl_allocations PROPERTIES LABELS unsanitized)

# An empty file hides the real loader, and a folder with no .icd file hides every driver.
set(nothing "${CMAKE_CURRENT_BINARY_DIR}/nothing")
file(WRITE "${nothing}/libOpenCL.so.1" "")
gputimer_add_test_program(test_opencl_absent absent.cpp)
gputimer_run_test(opencl_no_loader test_opencl_absent ARGS [no_loader]
                  ENVIRONMENT "LD_LIBRARY_PATH=${nothing}")
gputimer_run_test(opencl_no_driver test_opencl_absent ARGS [no_driver]
                  ENVIRONMENT "OCL_ICD_VENDORS=${nothing}")
