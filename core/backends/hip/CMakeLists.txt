find_path(GPUTIMER_HIP_INCLUDE_DIR hip/hip_runtime_api.h
          HINTS ENV ROCM_PATH ENV HIP_PATH PATHS /opt/rocm PATH_SUFFIXES include
          DOC "The folder that holds hip/hip_runtime_api.h")
if(NOT GPUTIMER_HIP_INCLUDE_DIR)
  gputimer_skip_backend(hip "no HIP headers: install ROCm, or Debian's libamdhip64-dev")
  return()
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS stamp.hip)
file(READ stamp.hip source)
file(CONFIGURE OUTPUT stamp_source.hpp @ONLY
     CONTENT "#pragma once\ninline constexpr const char* stamp_source = R\"hip(@source@)hip\";\n")

include(../events/sources.cmake)
gputimer_add_event_backend(hip "${GPUTIMER_HIP_INCLUDE_DIR}"
                           compiler.cpp context.cpp module.cpp runtime.cpp)
target_include_directories(gputimer_hip PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(gputimer_hip PRIVATE __HIP_PLATFORM_AMD__)
