#include "core/backends/opencl/api.hpp"

#include "core/backends/vendor_library.hpp"

namespace gpt::opencl {
namespace {

template <class Function>
Result resolve(const backend::VendorLibrary& loader, const char* name, Function*& out) {
  if (loader.find(name, out)) return ok;
  return error(GPT_ERROR_BACKEND_UNAVAILABLE,
               "the OpenCL loader has no %s; install one for OpenCL 1.2 or later", name);
}

}  // namespace

constinit Api api;

Result load_api() noexcept {
  // Loaders may list different platforms, so the application's own comes first.
  backend::VendorLibrary loader;
  if (!loader.use_global_scope("clGetPlatformIDs")) {
    GPT_TRY(loader.load("libOpenCL", {"libOpenCL.so.1"},
                        "install the OpenCL loader (Debian: ocl-icd-libopencl1) and your device's "
                        "driver, or pocl-opencl-icd for the CPU"));
  }
#define GPT_RESOLVE(name) GPT_TRY(resolve(loader, #name, api.name));
  GPT_OPENCL_CALLS(GPT_RESOLVE)
#undef GPT_RESOLVE
  return ok;
}

Result failure(const char* call, cl_int code) noexcept {
  const auto explained = [&](gpt_status status, const char* name, const char* cure) {
    return error(status, "%s failed with %s (%d); %s", call, name, code, cure);
  };
#define GPT_CASE(name, status, cure) \
  case name:                         \
    return explained(status, #name, cure)
  switch (code) {
    GPT_CASE(CL_OUT_OF_HOST_MEMORY, GPT_ERROR_OUT_OF_MEMORY, "free some host memory and try again");
    GPT_CASE(CL_MEM_OBJECT_ALLOCATION_FAILURE, GPT_ERROR_OUT_OF_MEMORY,
             "free some device memory and try again");
    // NVIDIA's driver gives this for a kernel's bad memory access too.
    GPT_CASE(CL_OUT_OF_RESOURCES, GPT_ERROR_RUNTIME,
             "free some device memory, or look for an earlier kernel that faulted");
    GPT_CASE(CL_DEVICE_NOT_AVAILABLE, GPT_ERROR_NO_DEVICE,
             "see whether another process has the device to itself");
    GPT_CASE(CL_INVALID_COMMAND_QUEUE, GPT_ERROR_INVALID_ARGUMENT,
             "pass a live cl_command_queue itself, not its address");
    GPT_CASE(CL_INVALID_EVENT, GPT_ERROR_INVALID_ARGUMENT,
             "pass a live cl_event itself, not its address");
    GPT_CASE(CL_PROFILING_INFO_NOT_AVAILABLE, GPT_ERROR_NO_PROFILING,
             "create the command's queue with CL_QUEUE_PROFILING_ENABLE");
    default:
      return explained(GPT_ERROR_RUNTIME, "an error",
                       "look the code up in CL/cl.h, and check the calls made before this one");
  }
#undef GPT_CASE
}

Result read_span(cl_event event, Span* out) noexcept {
  GPT_TRY(GPT_CL_QUERY(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, &out->start));
  GPT_TRY(GPT_CL_QUERY(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, &out->end));
  if (out->start != 0 && out->start <= out->end) return ok;
  return error(GPT_ERROR_BAD_TIMESTAMP,
               "the driver says that a command ran from %llu ns to %llu ns; discard this "
               "measurement, and update the driver if it happens again",
               static_cast<unsigned long long>(out->start),
               static_cast<unsigned long long>(out->end));
}

}  // namespace gpt::opencl
