# Only the headers: entry points come from the application's loader.
find_path(GPUTIMER_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h
          HINTS ENV VULKAN_SDK PATH_SUFFIXES include Include)
if(NOT GPUTIMER_VULKAN_INCLUDE_DIR)
  gputimer_skip_backend(vulkan "vulkan/vulkan_core.h not found; Debian: libvulkan-dev")
  return()
endif()

gputimer_add_backend(vulkan api.cpp backend.cpp device.cpp queries.cpp reusables.cpp
                     ../vendor_library.cpp)
target_include_directories(gputimer_vulkan SYSTEM PRIVATE "${GPUTIMER_VULKAN_INCLUDE_DIR}")
target_link_libraries(gputimer_vulkan PRIVATE ${CMAKE_DL_LIBS})
