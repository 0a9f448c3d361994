// What the environment asks of regions, and what is done for them as the process ends.
#pragma once

#include "core/base/progress.hpp"
#include "core/points/timer.hpp"

namespace gpt::regions {

// Applies GPUTIMER_REGIONS to a new timer.
void configure(Timer& timer);
// Obeys GPUTIMER_TRACE and GPUTIMER_REPORT, the first time in each process.
void start_outputs_from_environment();

void start_trace(std::string_view pattern);
void stop_trace(Progress progress);

// Brings the trace and the GPUTIMER_REPORT file up to date, within a bounded time.
void flush_outputs() noexcept;

}  // namespace gpt::regions
