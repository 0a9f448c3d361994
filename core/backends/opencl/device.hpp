#pragma once

#include "core/backends/opencl/api.hpp"

namespace gpt::opencl {

// `ordinal` is -1 for a device that was reached through the application's queue.
Result open_device(Owned<cl_context> context, cl_device_id device, int32_t ordinal,
                   backend::Device** out);

}  // namespace gpt::opencl
