# The library vulkan_gpu, the example's set-up, which the tests and the benchmark use too.
# It is left undefined where it cannot be built.
include_guard(GLOBAL)
find_package(Vulkan QUIET)
# The tests are written for lavapipe, which every machine can have. A GPU's check does without.
file(GLOB lavapipe "/usr/share/vulkan/icd.d/lvp_icd*.json")
if(NOT (TARGET gputimer_vulkan AND Vulkan_FOUND AND Vulkan_GLSLANG_VALIDATOR_EXECUTABLE
        AND (lavapipe OR GPUTIMER_BUILD_GPU_CHECK)))
  return()
endif()

set(folder "${PROJECT_SOURCE_DIR}/examples/vulkan")
add_custom_command(OUTPUT churn.h DEPENDS "${folder}/churn.comp"
  COMMAND "${Vulkan_GLSLANG_VALIDATOR_EXECUTABLE}" --quiet -V --vn churn_code -o churn.h
          "${folder}/churn.comp")
add_library(vulkan_gpu STATIC "${folder}/gpu.cpp" churn.h)
gputimer_configure_target(vulkan_gpu)
target_include_directories(vulkan_gpu SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(vulkan_gpu PUBLIC gputimer Vulkan::Vulkan)

list(JOIN lavapipe ":" lavapipe)
set_property(TARGET vulkan_gpu PROPERTY RUN_ENVIRONMENT
             "VK_ICD_FILENAMES=${lavapipe}" NODEVICE_SELECT=1)

# lavapipe loses a little memory each time that it is unloaded, so keep it loaded.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_libraries(vulkan_gpu PUBLIC "-Wl,--push-state,--no-as-needed,-lvulkan_lvp,--pop-state")
endif()
