#pragma once

#include <cstdint>

namespace gpt {

// Whole seconds and the rest are scaled apart: at 10 MHz, ticks times 1e9 overflows in 15 minutes.
constexpr int64_t ticks_to_ns(int64_t ticks, int64_t hz) noexcept {
  constexpr int64_t ns_per_second = 1'000'000'000;
  return ticks / hz * ns_per_second + ticks % hz * ns_per_second / hz;
}

}  // namespace gpt
