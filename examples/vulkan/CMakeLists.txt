# tests/vulkan builds gpu.cpp and the shader, and says why if it cannot.
if(NOT TARGET vulkan_gpu)
  return()
endif()

get_target_property(environment vulkan_gpu RUN_ENVIRONMENT)
set(frames_prints "frame +120 .*simulate +120 .*filter +120 .*Open frames.json")
set(reused_prints "relax +50 .*replayed")

foreach(name IN ITEMS frames reused)
  add_executable(example_vulkan_${name} ${name}.cpp)
  gputimer_configure_target(example_vulkan_${name})
  target_link_libraries(example_vulkan_${name} PRIVATE vulkan_gpu)

  # The validation layer prints its complaints.
  add_test(NAME example_vulkan_${name} COMMAND example_vulkan_${name})
  set_tests_properties(example_vulkan_${name} PROPERTIES
    ENVIRONMENT "${environment};VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation"
    PASS_REGULAR_EXPRESSION "${${name}_prints}"
    FAIL_REGULAR_EXPRESSION "Validation (Error|Warning)")
endforeach()
