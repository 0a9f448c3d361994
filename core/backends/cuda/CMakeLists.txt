# Only the driver's headers are needed, so FindCUDAToolkit, which wants nvcc, is not used.
# NVIDIA's pip package has them in nvidia/cu13 for CUDA 13, and nvidia/cuda_runtime before.
set(hints ${CUDAToolkit_ROOT} $ENV{CUDAToolkit_ROOT} $ENV{CUDA_PATH} $ENV{CUDA_HOME})
if(Python_EXECUTABLE)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c "import nvidia; print(*nvidia.__path__, sep=';', end='')"
    OUTPUT_VARIABLE packages ERROR_QUIET)
  foreach(package IN LISTS packages)
    list(APPEND hints "${package}/cu13" "${package}/cuda_runtime")
  endforeach()
endif()
# pip builds in an environment that is gone by the next build.
if(NOT EXISTS "${GPUTIMER_CUDA_INCLUDE_DIR}/cudaTypedefs.h")
  unset(GPUTIMER_CUDA_INCLUDE_DIR CACHE)
endif()
find_path(GPUTIMER_CUDA_INCLUDE_DIR cudaTypedefs.h
          HINTS ${hints} PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES include
          DOC "The folder of cuda.h, from CUDA 12 or later")
if(NOT GPUTIMER_CUDA_INCLUDE_DIR)
  gputimer_skip_backend(cuda "no cuda.h: install the CUDA Toolkit, or pip's nvidia-cuda-runtime")
  return()
endif()

file(STRINGS "${GPUTIMER_CUDA_INCLUDE_DIR}/cuda.h" version REGEX "^#define CUDA_VERSION ")
string(REGEX MATCH "[0-9]+" version "${version}")
if(version LESS 12000)
  gputimer_skip_backend(cuda "the cuda.h in ${GPUTIMER_CUDA_INCLUDE_DIR} is older than CUDA 12")
  return()
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS spin.ptx)
file(READ spin.ptx ptx)
file(CONFIGURE OUTPUT spin_ptx.hpp @ONLY
     CONTENT "#pragma once\ninline constexpr const char* spin_ptx = R\"ptx(@ptx@)ptx\";\n")

include(../events/sources.cmake)
gputimer_add_event_backend(cuda "${GPUTIMER_CUDA_INCLUDE_DIR}" context.cpp driver.cpp module.cpp)
target_include_directories(gputimer_cuda PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
