# tests/vulkan builds gpu.cpp and the shader, and says why if it cannot.
if(NOT TARGET vulkan_gpu)
  return()
endif()

add_executable(example_vulkan_frames frames.cpp)
gputimer_configure_target(example_vulkan_frames)
target_link_libraries(example_vulkan_frames PRIVATE vulkan_gpu)

# The validation layer prints its complaints.
get_target_property(environment vulkan_gpu RUN_ENVIRONMENT)
add_test(NAME example_vulkan_frames COMMAND example_vulkan_frames)
set_tests_properties(example_vulkan_frames PROPERTIES
  ENVIRONMENT "${environment};VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation"
  PASS_REGULAR_EXPRESSION "frame +120 .*simulate +120 .*filter +120 .*Open frames.json"
  FAIL_REGULAR_EXPRESSION "Validation (Error|Warning)")
