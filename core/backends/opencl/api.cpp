#include "core/backends/opencl/api.hpp"

#include <mutex>
#include <string_view>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#include <link.h>
#endif

namespace gpt::opencl {
namespace {

#ifdef _WIN32

constexpr const char* loader_name = "OpenCL.dll";

void* open_loader() {
  return LoadLibraryExA(loader_name, nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

void* find_call(void* loader, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(loader), name));
}

#else

constexpr const char* loader_name = "libOpenCL.so.1";

// Loaders may list different platforms, so the application's own comes first. The global scope
// also has any layer that was preloaded over it. A Python wheel's copy is in no such scope, and
// has been renamed to something like libOpenCL-1a2b3c4d.so.1.0.0.
void* open_loader() {
  void* const global_scope = dlopen(nullptr, RTLD_NOW);
  if (dlsym(global_scope, "clGetPlatformIDs")) return global_scope;

  char path[4096] = "";
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t /*size*/, void* found) {
        const std::string_view full = library->dlpi_name;
        const std::string_view file = full.substr(full.rfind('/') + 1);
        if (!file.starts_with("libOpenCL.so") && !file.starts_with("libOpenCL-")) return 0;
        copy_text(*static_cast<decltype(path)*>(found), full);
        return 1;
      },
      &path);
  return dlopen(path[0] ? path : loader_name, RTLD_NOW | RTLD_LOCAL);
}

void* find_call(void* loader, const char* name) { return dlsym(loader, name); }

#endif

template <class Function>
Result resolve(void* loader, const char* name, Function* out) {
  *out = reinterpret_cast<Function>(find_call(loader, name));
  if (*out) return ok;
  return error(GPT_ERROR_BACKEND_UNAVAILABLE,
               "the OpenCL loader has no %s; install one for OpenCL 1.2 or later", name);
}

}  // namespace

constinit Api api;

Result load_api() noexcept {
  static constinit std::mutex mutex;
  static constinit bool loaded = false;
  const std::lock_guard guard(mutex);
  if (loaded) return ok;
  void* const loader = open_loader();
  if (!loader) {
    return error(GPT_ERROR_BACKEND_UNAVAILABLE,
                 "the OpenCL loader (%s) cannot be loaded; install it (Debian: ocl-icd-libopencl1) "
                 "and your device's OpenCL driver, or pocl-opencl-icd for the CPU",
                 loader_name);
  }
#define GPT_RESOLVE(name) GPT_TRY(resolve(loader, #name, &api.name));
  GPT_OPENCL_CALLS(GPT_RESOLVE)
#undef GPT_RESOLVE
  loaded = true;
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
