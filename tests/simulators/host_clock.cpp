// Makes the program's CLOCK_MONOTONIC follow gpusim_run_clock_forward. Waits with an absolute
// deadline, as on a condition variable, are then late by the time skipped.
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

#include "tests/simulators/gpusim.h"

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
[[gnu::visibility("default")]] int clock_gettime(clockid_t clock, timespec* time) noexcept {
  if (clock != CLOCK_MONOTONIC && clock != CLOCK_BOOTTIME)
    return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  const int64_t ns = gpusim_now_ns();
  *time = {ns / 1'000'000'000, ns % 1'000'000'000};
  return 0;
}
