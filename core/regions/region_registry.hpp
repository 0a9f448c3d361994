// The regions of all timers, and what destroyed timers have left.
#pragma once

#include <memory>
#include <optional>

#include "core/base/progress.hpp"
#include "core/regions/timer_regions.hpp"

namespace gpt::regions {

// A timer gets them on first use, and fresh ones in a forked child.
std::shared_ptr<TimerRegions> regions_of(uint64_t timer_id);
// Those of destroyed timers are included while they have anything pending.
std::vector<std::shared_ptr<TimerRegions>> all_regions();

// Keeps what a destroyed timer measured, for the process's report. Never waits.
void retire(uint64_t timer_id) noexcept;

// In these two, no timer means all of them.

// Counts the regions that have ended so far, waiting for the device at most `timeout_ns`, or
// without limit if that is negative.
void harvest(std::optional<uint64_t> timer_id, int64_t timeout_ns, Progress progress = {});
// Calls no driver.
void snapshot(std::optional<uint64_t> timer_id, bool reset, Report& report);

}  // namespace gpt::regions
