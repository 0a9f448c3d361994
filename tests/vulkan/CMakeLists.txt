include(gpu.cmake)
if(NOT TARGET vulkan_gpu)
  gputimer_missing_test(vulkan "it needs libvulkan-dev, glslang-tools and mesa-vulkan-drivers")
  return()
endif()
get_target_property(environment vulkan_gpu RUN_ENVIRONMENT)

add_library(vulkan_shim STATIC shim.cpp)
gputimer_configure_target(vulkan_shim)
target_link_libraries(vulkan_shim PUBLIC vulkan_gpu)

gputimer_add_test_program(test_vulkan
  clocks.cpp command_buffers.cpp fixture.cpp recording.cpp regions.cpp reusable.cpp rig.cpp
  targets.cpp)
target_link_libraries(test_vulkan PRIVATE conformance vulkan_shim)
gputimer_run_test(vulkan test_vulkan ARGS ~[long] ENVIRONMENT ${environment})
gputimer_run_test(vulkan_long_runs test_vulkan ARGS [long] ENVIRONMENT ${environment})
set_tests_properties(vulkan_long_runs PROPERTIES LABELS no_tsan)

add_executable(test_vulkan_exit exit.cpp)
gputimer_configure_target(test_vulkan_exit)
target_link_libraries(test_vulkan_exit PRIVATE vulkan_shim)
gputimer_run_test(vulkan_exit test_vulkan_exit ENVIRONMENT ${environment})

add_test(NAME vulkan_shader_is_current
         COMMAND "${CMAKE_COMMAND}" "-DCOMPILER=${Vulkan_GLSLANG_VALIDATOR_EXECUTABLE}"
                 "-DSHADER=${PROJECT_SOURCE_DIR}/core/backends/vulkan/append"
                 -P "${CMAKE_CURRENT_SOURCE_DIR}/shader_is_current.cmake")
