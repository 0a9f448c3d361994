// Starts and stops the process's trace, and sees that pending regions reach it, at exit too.
#pragma once

#include <string_view>

#include "core/base/progress.hpp"

namespace gpt::regions {

void start_trace_from_environment();
void start_trace(std::string_view pattern);
void stop_trace(Progress progress);

}  // namespace gpt::regions
