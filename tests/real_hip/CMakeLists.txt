# AMD's real HIP runtimes, on the fake HSA library in hsa/.
find_library(GPUTIMER_HIP_5 libamdhip64.so.5)
find_library(GPUTIMER_HIP_6 libamdhip64.so.6 PATHS "${GPUTIMER_ROCM_ROOT}/lib" NO_DEFAULT_PATH)
find_program(GPUTIMER_AMDGPU_CLANG clang-15)
find_program(GPUTIMER_AMDGPU_LINKER ld.lld-15)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  # The runtimes have leaks and races of their own.
  return()
elseif(NOT (TARGET gputimer_hip AND GPUTIMER_HIP_5 AND GPUTIMER_HIP_6 AND GPUTIMER_AMDGPU_CLANG
            AND GPUTIMER_AMDGPU_LINKER))
  gputimer_missing_test(real_hip "no HIP 5, HIP 6 in GPUTIMER_ROCM_ROOT, clang-15 or lld-15")
  return()
endif()

set(gpu gfx90a)
add_library(fake_hsa SHARED hsa/agents.cpp hsa/memory.cpp hsa/queue.cpp hsa/signal.cpp)
gputimer_configure_target(fake_hsa)
target_compile_definitions(fake_hsa PRIVATE FAKE_HSA_GPU="${gpu}")
target_include_directories(fake_hsa SYSTEM PRIVATE "${GPUTIMER_ROCM_ROOT}/include")
target_link_libraries(fake_hsa PRIVATE Threads::Threads)

set(code "${CMAKE_CURRENT_BINARY_DIR}/busy_for.hsaco")
add_custom_command(OUTPUT "${code}" DEPENDS busy_for.cl
  COMMAND "${GPUTIMER_AMDGPU_CLANG}" -c --target=amdgcn-amd-amdhsa -mcpu=${gpu} -nogpulib
          -o busy_for.o "${CMAKE_CURRENT_SOURCE_DIR}/busy_for.cl"
  COMMAND "${GPUTIMER_AMDGPU_LINKER}" -shared -o "${code}" busy_for.o)
add_custom_target(real_hip_code DEPENDS "${code}")
add_dependencies(fake_hsa real_hip_code)

add_library(real_hip_headers INTERFACE)
target_compile_definitions(real_hip_headers INTERFACE __HIP_PLATFORM_AMD__ BUSY_FOR_CODE="${code}")
target_include_directories(real_hip_headers SYSTEM INTERFACE "${GPUTIMER_HIP_INCLUDE_DIR}")

add_library(real_hip_cases OBJECT cases.cpp rig.cpp)
gputimer_configure_target(real_hip_cases)
gputimer_compile_quickly(real_hip_cases)
target_link_libraries(real_hip_cases PUBLIC test_support real_hip_headers)

foreach(major IN ITEMS 5 6)
  # Only the runtime calls the fake. ROCm 6 needs the newer libstdc++ beside it, which the run path
  # finds and the linker does not.
  set(runtime real_hip_headers -Wl,--no-as-needed,--allow-shlib-undefined fake_hsa
              "${GPUTIMER_HIP_${major}}")
  gputimer_add_test_program(test_real_hip_${major})
  target_link_libraries(test_real_hip_${major} PRIVATE real_hip_cases conformance ${runtime})
  gputimer_run_test(real_hip_${major} test_real_hip_${major})
  foreach(tag IN ITEMS crowded reset urgent)
    gputimer_run_test(real_hip_${major}_${tag} test_real_hip_${major} ARGS [${tag}])
  endforeach()
  gputimer_run_test(real_hip_${major}_indirect test_real_hip_${major} ARGS [indirect]
                    ENVIRONMENT AMD_DIRECT_DISPATCH=0)

  gputimer_add_benchmark(real_hip_${major} ../benchmarks/real_hip.cpp)
  target_link_libraries(bench_real_hip_${major} PRIVATE ${runtime})
endforeach()
