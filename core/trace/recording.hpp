// The process's one trace: the sink that takes every span while it runs.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/base/progress.hpp"

namespace gpt::trace {

// The CPU's clock must have been started.
void start(std::string_view pattern);
// Obeys GPUTIMER_TRACE, unless this process has started a trace already.
void start_from_environment() noexcept;
bool is_running() noexcept;

// Throws if any part of the trace could not be written. If it is cancelled, writing goes on.
void stop(Progress progress);
// These two give up once nothing has been written for that long, and tell of failures on stderr.
void stop_at_exit(int64_t patience_ns) noexcept;
void flush(int64_t patience_ns) noexcept;

void add_barrier(int64_t before_ns, int64_t after_ns);
// For when the rank has been set.
void note_job();

}  // namespace gpt::trace
