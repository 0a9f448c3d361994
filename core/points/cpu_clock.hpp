// The CPU timer's clock: the processor's counter where it can be trusted, else the OS clock.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>

#include "core/base/spin_lock.hpp"
#include "core/base/timestamp.hpp"
#include "core/platform/counter.hpp"
#include "core/platform/os.hpp"
#include "gputimer.h"

namespace gpt {

// The counter's rate is learned from the OS clock as time passes, so nothing sleeps at start-up.
// Time since the start is cut into eras, each twice as long as the last. An era's rate is measured
// when first needed, over a span about as long as any interval that ends in it, and then frozen.
// So an interval is off by a few clock reads at most, and reads the same every time.
class CpuClock {
 public:
  // Chooses the clock. It must precede every other call, and is cheap after the first.
  void start();

  [[nodiscard]] bool uses_counter() const noexcept { return uses_counter_; }

  // Never 0.
  [[nodiscard]] uint64_t read() const noexcept {
    return uses_counter_ ? counter::read() : static_cast<uint64_t>(os::now_ns());
  }

  // The length of a tick, for intervals that end at `ticks`.
  double tick_ns(uint64_t ticks) noexcept {
    const auto era = std::min<unsigned>(std::bit_width(ticks - origin_.ticks), last_era);
    const double known = tick_ns_[era].load(std::memory_order_relaxed);
    return known != 0 ? known : measure_era(era);
  }

  int64_t elapsed_ns(uint64_t start, uint64_t stop) noexcept {
    const auto ticks = static_cast<int64_t>(stop - start);
    const double ns = static_cast<double>(ticks) * tick_ns(ticks < 0 ? start : stop);
    return static_cast<int64_t>(ns + (ticks < 0 ? -0.5 : 0.5));
  }

  Timestamp timestamp(uint64_t ticks) noexcept;

  gpt_timer_info info();

 private:
  struct Anchor {
    uint64_t ticks = 0;
    Timestamp host;
  };

  // Begins after 2^30 ticks, by when the rate is known to a tenth of a ppm.
  static constexpr unsigned last_era = 31;

  static Anchor take_anchor() noexcept;
  double measure_era(unsigned era) noexcept;

  bool uses_counter_ = false;
  Anchor origin_;
  std::atomic<double> tick_ns_[last_era + 1]{};
  int64_t suspended_at_origin_ns_ = 0;
  std::atomic<bool> started_{false};

  // Apart from the fields above, which every thread reads all the time.
  alignas(64) SpinLock lock_;
  Anchor previous_;
  Anchor latest_;
};

inline constinit CpuClock cpu_clock;

}  // namespace gpt
