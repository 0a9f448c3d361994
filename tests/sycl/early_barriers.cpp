#include "tests/sycl/early_barriers.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

bool barriers_are_stamped_early = false;

namespace {

// DPC++ loads OpenCL into a scope of its own, where RTLD_NEXT does not look.
template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), name));
}

}  // namespace

[[gnu::visibility("default")]] cl_int clGetEventProfilingInfo(cl_event event,
                                                              cl_profiling_info param_name,
                                                              size_t param_value_size,
                                                              void* param_value,
                                                              size_t* param_value_size_ret) {
  static auto* const get_info = real<decltype(clGetEventInfo)>("clGetEventInfo");
  static auto* const get_stamp = real<decltype(clGetEventProfilingInfo)>("clGetEventProfilingInfo");
  cl_command_type type = 0;
  get_info(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr);
  if (barriers_are_stamped_early && (type == CL_COMMAND_BARRIER || type == CL_COMMAND_MARKER)) {
    param_name = CL_PROFILING_COMMAND_QUEUED;
  }
  return get_stamp(event, param_name, param_value_size, param_value, param_value_size_ret);
}
