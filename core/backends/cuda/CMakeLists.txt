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
list(TRANSFORM hints APPEND /include)

function(headers_will_do folder result)
  set(version 0)
  if(EXISTS "${folder}/cuda.h")
    file(STRINGS "${folder}/cuda.h" version REGEX "^#define CUDA_VERSION ")
    string(REGEX MATCH "[0-9]+" version "${version}")
  endif()
  set(${result} FALSE PARENT_SCOPE)
  if(version GREATER_EQUAL 12000)
    set(${result} TRUE PARENT_SCOPE)
  endif()
endfunction()

# An old toolkit must not hide newer headers, and those of pip's last build are gone by the next.
foreach(hint IN LISTS hints)
  headers_will_do("${hint}" usable)
  if(NOT usable)
    list(REMOVE_ITEM hints "${hint}")
  endif()
endforeach()
headers_will_do("${GPUTIMER_CUDA_INCLUDE_DIR}" usable)
if(NOT usable)
  unset(GPUTIMER_CUDA_INCLUDE_DIR CACHE)
endif()

find_path(GPUTIMER_CUDA_INCLUDE_DIR cudaTypedefs.h
          HINTS ${hints} PATHS /usr/local/cuda/include /opt/cuda/include
          DOC "The folder of cuda.h, from CUDA 12 or later")
headers_will_do("${GPUTIMER_CUDA_INCLUDE_DIR}" usable)
if(NOT usable)
  gputimer_skip_backend(cuda
    "no cuda.h of CUDA 12 or later: install the toolkit, or pip's nvidia-cuda-runtime")
  return()
endif()

foreach(name IN ITEMS spin stamp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name}.ptx)
  file(READ ${name}.ptx ptx)
  file(CONFIGURE OUTPUT ${name}_ptx.hpp @ONLY
       CONTENT "#pragma once\ninline constexpr const char* @name@_ptx = R\"ptx(@ptx@)ptx\";\n")
endforeach()

include(../events/sources.cmake)
gputimer_add_event_backend(cuda "${GPUTIMER_CUDA_INCLUDE_DIR}" context.cpp driver.cpp module.cpp)
target_include_directories(gputimer_cuda PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
