#include "core/trace/tick_scale.hpp"

#include <algorithm>

#include "core/points/cpu_clock.hpp"

namespace gpt::trace {

TickScale::TickScale() : covered_ticks_(cpu_clock.read()) {
  lines_.push_back(
      {covered_ticks_, cpu_clock.timestamp(covered_ticks_).ns, cpu_clock.tick_ns(covered_ticks_)});
}

void TickScale::extend() {
  // A line usually holds to this for seconds, so a day needs less than a megabyte of them.
  constexpr int64_t tolerance_ns = 2'000;
  const uint64_t ticks = cpu_clock.read();
  if (ticks <= covered_ticks_) return;
  const int64_t ns = cpu_clock.timestamp(ticks).ns;
  if (std::abs(ns_at(ticks) - ns) > tolerance_ns) {
    const int64_t from_ns = ns_at(covered_ticks_);
    lines_.push_back({covered_ticks_, from_ns,
                      static_cast<double>(std::max<int64_t>(ns - from_ns, 0)) /
                          static_cast<double>(ticks - covered_ticks_)});
  }
  covered_ticks_ = ticks;
}

const TickScale::Line& TickScale::line_at(uint64_t ticks) const noexcept {
  const auto later = std::ranges::upper_bound(lines_, ticks, {}, &Line::ticks);
  return later == lines_.begin() ? *later : later[-1];
}

}  // namespace gpt::trace
