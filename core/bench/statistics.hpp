// Statistics on plain numbers. None of it assumes a distribution, since timings have none.
#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace gpt::bench {

inline constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

// With fewer samples than these, even the extremes are no such interval on the median.
inline constexpr size_t samples_for_95_percent = 6;
inline constexpr size_t samples_for_99_percent = 8;

struct Estimate {
  double value = unknown;
  double low = unknown;
  double high = unknown;

  [[nodiscard]] double half_width() const noexcept { return (high - low) / 2; }
  // With each end at least `least_doubt` away, but not below zero.
  [[nodiscard]] Estimate widened(double least_doubt) const noexcept;
};

// Unknown if there are no values.
double median(std::vector<double> values);

// The median, between the two order statistics that hold the true one with that confidence.
Estimate estimate_median(std::vector<double> values, double confidence);

double mean(std::span<const double> values);

// For readings of a clock whose `step` is wider than their noise: the mean of those near the
// median, with a 95% interval. A reading is the truth rounded up or down, by where in a step it
// began, so the mean is finer than the step and the median is not. Unknown for other readings.
Estimate estimate_between_steps(std::vector<double> values, double step);

// The factor from `before` to `after`, which are unpaired and positive: the median ratio of all
// pairs, with a 99% interval once there are five values a side.
Estimate estimate_factor(std::span<const double> before, std::span<const double> after);

// How the end of a series differs from its beginning.
struct Trend {
  // Between the medians of the first and the last third, as a fraction of the whole's.
  double change = 0;
  // The share of pairs, one from each third, that differ in the commoner direction: 0.5 to 1.
  double agreement = 0.5;
  // How many standard deviations from chance that is. Successive timings are not independent, so
  // on a long series this alone would find a trend in any slight wander.
  double significance = 0;
};

Trend trend_of(std::span<const double> series);

// Whether the values form two groups, neither tiny, with a gap wider than either and `least_gap`.
bool has_two_modes(std::vector<double> values, double least_gap);

}  // namespace gpt::bench
