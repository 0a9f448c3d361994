#pragma once

#include <cstdint>
#include <vector>

namespace gpt::trace {

// Puts readings of the CPU's clock on the host's. A reading always gives the same time, and a later
// one never an earlier time, so slices that nest in ticks still do in a trace.
class TickScale {
 public:
  TickScale();

  // Takes in the time up to now. Only readings from before the latest call may be converted.
  void extend();

  [[nodiscard]] int64_t ns_at(uint64_t ticks) const noexcept {
    return (ticks >= lines_.back().ticks ? lines_.back() : line_at(ticks)).ns_at(ticks);
  }

  [[nodiscard]] uint64_t first_ticks() const noexcept { return lines_.front().ticks; }

 private:
  struct Line {
    uint64_t ticks;
    int64_t ns;
    double tick_ns;

    [[nodiscard]] int64_t ns_at(uint64_t at) const noexcept {
      return ns +
             static_cast<int64_t>(static_cast<double>(static_cast<int64_t>(at - ticks)) * tick_ns);
    }
  };

  [[nodiscard]] const Line& line_at(uint64_t ticks) const noexcept;

  // Each starts where the one before it has got to.
  std::vector<Line> lines_;
  uint64_t covered_ticks_;
};

}  // namespace gpt::trace
