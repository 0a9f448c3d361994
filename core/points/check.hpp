// Times work of known length through the ordinary point calls, and judges the answer.
#pragma once

#include <string_view>

#include "gputimer.h"

namespace gpt {

gpt_check_result check_device(std::string_view device);

// A GPU if one works, else a runtime on the CPU, else the CPU timer.
gpt_check_result check_best_device();

}  // namespace gpt
