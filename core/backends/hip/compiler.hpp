// Compiles stamp.hip with the hiprtc that belongs to the runtime, so no list of GPUs is needed.
#pragma once

#include <vector>

#include "core/backends/hip/runtime.hpp"

namespace gpt::backend::hip {

// For the thread's current device. May throw std::bad_alloc.
Result compile_stamp_kernels(const Runtime& runtime, int clock_khz, std::vector<char>& code);

}  // namespace gpt::backend::hip
