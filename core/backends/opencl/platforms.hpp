// The devices of every platform, numbered as in "opencl:N". Everything here may throw bad_alloc.
#pragma once

#include <string>

#include "core/backends/opencl/api.hpp"

namespace gpt::opencl {

struct Description {
  std::string name;
  std::string runtime;
  bool is_gpu = false;
  size_t resolution_ns = 0;
  cl_ulong cache_bytes = 0;
  cl_ulong largest_buffer_bytes = 0;
};

// Fails for a device older than OpenCL 1.2, but has its name and runtime by then.
Result describe(cl_device_id device, Description* out);

Result list_devices(backend::DeviceSink& sink);

// For -1, the first usable GPU, or else the first usable device.
Result find_device(int32_t* ordinal, cl_device_id* out);

// Fails unless `device` is that one, or a partition of it.
Result require_device(int32_t ordinal, cl_device_id device);

}  // namespace gpt::opencl
