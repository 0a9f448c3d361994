// Fork and exit: the two moments after which a driver must not be called.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

namespace gpt::process {

namespace detail {
inline constinit std::atomic<uint32_t> generation{1};
inline constinit std::atomic<bool> exiting{false};
}  // namespace detail

// Starts at 1, and is one higher in each forked child.
inline uint32_t generation() noexcept { return detail::generation.load(std::memory_order_relaxed); }

// Whether a driver that was started in that generation may still be called.
inline bool driver_usable(uint32_t started_in) noexcept {
  return started_in == generation() && !detail::exiting.load(std::memory_order_relaxed);
}

[[noreturn]] void fail_driver_unusable(uint32_t started_in);

// Call once a driver has started. Exit handlers run newest first, so ours then precedes its own.
void watch_for_exit() noexcept;

// Gives the function one last chance to call drivers as the process exits.
void before_drivers_exit(void (*last_call)() noexcept) noexcept;

// For the way out: runs `body` on a thread of its own, and leaves that behind if it takes too long.
// Returns whether it finished, and throws what it threw.
bool run_within(int64_t ns, std::function<void()> body);

}  // namespace gpt::process
