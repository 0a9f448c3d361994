// The process's one trace file.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

namespace gpt::trace {

namespace detail {
inline constinit std::atomic<uint32_t> running{0};
}

// The number of the trace that is taking events, or 0. No two traces have the same.
inline uint32_t running() noexcept { return detail::running.load(std::memory_order_relaxed); }

void start(std::string_view pattern);
// Obeys GPUTIMER_TRACE, the first time in each process. Returns whether it started a trace.
bool start_from_environment() noexcept;
// Throws if any part of the trace could not be written.
void stop();

// Adds whole events, unless that trace has stopped. `now_ns` may be somewhat old.
void append(uint32_t trace, std::string_view events, int64_t now_ns);
void note_lost_event(uint32_t trace) noexcept;
void add_barrier(int64_t before_ns, int64_t after_ns);

// Writes what is buffered. At exit, later events are written at once, and errors go to stderr.
void flush() noexcept;
void flush_for_exit() noexcept;

}  // namespace gpt::trace
