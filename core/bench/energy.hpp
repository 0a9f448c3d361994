// The energy of a call, from a counter that belongs to the whole board and moves in steps.
#pragma once

#include <cstdint>
#include <optional>

namespace gpt::bench {

class EnergyMeter {
 public:
  struct Progress {
    double clock_ns = 0;
    // These two are totals.
    double calls = 0;
    double busy_ns = 0;
  };

  // What the device draws for another candidate, or for a first call, must not count.
  void restart() noexcept { *this = {}; }

  // Takes the counter as it was after a reading. Gives the joules of a call if they are known.
  std::optional<double> add(double clock_ns, uint32_t calls, double busy_ns,
                            double joules) noexcept {
    now_ = {clock_ns, now_.calls + calls, now_.busy_ns + busy_ns};
    // Only at the moment that it moves is the counter up to date.
    const bool moved = latest_joules_ > 0 && joules > latest_joules_;
    latest_joules_ = joules;
    if (!moved) return std::nullopt;
    if (first_joules_ == 0) {
      first_joules_ = joules;
      first_ = now_;
    }
    // Ten of the longest steps. Idle time and flushes draw power too, so there must be little.
    constexpr double least_ns = 1e9;
    const double span_ns = now_.clock_ns - first_.clock_ns;
    if (span_ns < least_ns || now_.busy_ns - first_.busy_ns < 0.9 * span_ns) return std::nullopt;
    return (joules - first_joules_) / (now_.calls - first_.calls);
  }

 private:
  Progress first_;
  Progress now_;
  double first_joules_ = 0;
  double latest_joules_ = 0;
};

}  // namespace gpt::bench
