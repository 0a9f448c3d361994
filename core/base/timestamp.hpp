#pragma once

#include <cstdint>
#include <cstdlib>

namespace gpt {

// A time on the host clock. The truth is within `ns` plus or minus `error_ns`.
struct Timestamp {
  int64_t ns = 0;
  int64_t error_ns = 0;

  static Timestamp between(int64_t before_ns, int64_t after_ns) noexcept {
    const int64_t half_width = (after_ns - before_ns + 1) / 2;
    return {before_ns + half_width, half_width};
  }

  // The time `offset_ns` later by another clock. The two drift apart by up to 100 ppm from their
  // crystals and 500 ppm from NTP's slewing; a float's rounding is far below either.
  [[nodiscard]] Timestamp shifted(int64_t offset_ns) const noexcept {
    constexpr int64_t ns_per_ns_of_drift = 1'000'000 / 600;
    return {ns + offset_ns, error_ns + std::abs(offset_ns) / ns_per_ns_of_drift + 1};
  }
};

// A new anchor is due at this age, when drift has added 6 us to the last one's error.
inline constexpr int64_t anchor_lifetime_ns = 10'000'000;

}  // namespace gpt
