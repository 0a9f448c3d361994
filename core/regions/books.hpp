// The books of all timers, and what destroyed timers have left.
#pragma once

#include <memory>
#include <optional>

#include "core/base/progress.hpp"
#include "core/report/report.hpp"

namespace gpt {
struct Timer;
}

namespace gpt::regions {

class Book;

// Applies the environment to a new timer.
void configure(Timer& timer);
// Keeps what a destroyed timer measured, for the process's report. Never waits.
void retire(uint64_t timer_id) noexcept;

// A timer gets its book on first use, and a fresh one in a forked child.
std::shared_ptr<Book> book_of(uint64_t timer_id);

void for_all_books(void (*visit)(Book&));

// In these two, no timer means all of them.

// Waits for the regions that have ended so far; a negative timeout means no limit.
void wait_for_pending(std::optional<uint64_t> timer_id, int64_t timeout_ns, Progress progress);
void snapshot(std::optional<uint64_t> timer_id, bool reset, Report& report);

// Says where a report was made.
void sign(Report& report);

}  // namespace gpt::regions
