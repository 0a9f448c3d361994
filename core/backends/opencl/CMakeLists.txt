# Only the headers are needed: the loader is found when the module first runs.
find_path(GPUTIMER_OPENCL_INCLUDE_DIR CL/cl.h
          HINTS ENV CUDA_PATH ENV ROCM_PATH PATHS /usr/local/cuda /opt/rocm PATH_SUFFIXES include)
if(NOT GPUTIMER_OPENCL_INCLUDE_DIR)
  gputimer_skip_backend(opencl "no CL/cl.h; on Debian, install ocl-icd-opencl-dev")
  return()
endif()

gputimer_add_backend(opencl api.cpp backend.cpp device.cpp filler.cpp platforms.cpp queues.cpp
                            ../vendor_library.cpp)
target_include_directories(gputimer_opencl SYSTEM PRIVATE "${GPUTIMER_OPENCL_INCLUDE_DIR}")
target_link_libraries(gputimer_opencl PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
