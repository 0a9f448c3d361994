// The few OpenCL calls for what SYCL lacks, where SYCL runs on OpenCL.
#pragma once

#include <sycl/backend/opencl.hpp>

#include "core/backends/sycl/runtime.hpp"
#include "core/backends/vendor_library.hpp"

namespace gpt::backend::dpcpp {

struct OpenClCalls {
  decltype(&clCreateUserEvent) create_user_event = nullptr;
  decltype(&clSetUserEventStatus) set_user_event_status = nullptr;
  decltype(&clFlush) flush = nullptr;
  decltype(&clReleaseEvent) release_event = nullptr;
  decltype(&clReleaseCommandQueue) release_queue = nullptr;
  decltype(&clReleaseContext) release_context = nullptr;

  // From the loader that DPC++ has loaded. Null for a queue of another backend.
  static const OpenClCalls* of(const sycl::queue& queue) {
    if (queue.get_backend() != sycl::backend::opencl) return nullptr;
    static OpenClCalls calls;
    static const bool found = calls.load();
    return found ? &calls : nullptr;
  }

 private:
  bool load() noexcept {
    VendorLibrary loader;
    return loader.load("libOpenCL.so", {"libOpenCL.so.1"}, "").status == GPT_OK &&
           loader.find("clCreateUserEvent", create_user_event) &&
           loader.find("clSetUserEventStatus", set_user_event_status) &&
           loader.find("clFlush", flush) && loader.find("clReleaseEvent", release_event) &&
           loader.find("clReleaseCommandQueue", release_queue) &&
           loader.find("clReleaseContext", release_context);
  }
};

// Only OpenCL may hold commands back from a program that polls. Not queue::ext_oneapi_prod, which
// DPC++ 2025 turns into clFinish there.
inline void flush(const sycl::queue& queue) {
  const OpenClCalls* const cl = OpenClCalls::of(queue);
  if (!cl) return;
  cl_command_queue native = sycl::get_native<sycl::backend::opencl>(queue);
  cl->flush(native);
  cl->release_queue(native);
}

}  // namespace gpt::backend::dpcpp
