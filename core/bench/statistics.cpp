#include "core/bench/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gpt::bench {
namespace {

double median_of_sorted(std::span<const double> sorted) {
  if (sorted.empty()) return unknown;
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

double middle_half_width(std::span<const double> sorted) {
  const size_t quarter = sorted.size() / 4;
  return sorted[sorted.size() - 1 - quarter] - sorted[quarter];
}

// The number of samples below the true median is binomial, whatever their distribution. This is
// how many may be left out at each end while the chance of passing it stays within `tail`.
size_t samples_outside(size_t count, double tail) {
  const auto n = static_cast<double>(count);
  // In logarithms, because 2^-n underflows at about a thousand samples.
  double log_chance = -n * std::log(2.0);
  double total = std::exp(log_chance);
  for (size_t outside = 0;; ++outside) {
    const auto k = static_cast<double>(outside);
    log_chance += std::log((n - k) / (k + 1));
    total += std::exp(log_chance);
    if (total > tail) return outside;
  }
}

std::vector<double> sorted_copy(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  return sorted;
}

}  // namespace

Estimate Estimate::widened(double least_doubt) const noexcept {
  if (std::isnan(value)) return {};
  return {value, std::max(0.0, std::min(low, value - least_doubt)),
          std::max(high, value + least_doubt)};
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return median_of_sorted(values);
}

Estimate estimate_median(std::vector<double> values, double confidence) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  const size_t outside = samples_outside(values.size(), (1 - confidence) / 2);
  return {median_of_sorted(values), values[outside], values[values.size() - 1 - outside]};
}

double mean(std::span<const double> values) {
  if (values.empty()) return unknown;
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Estimate estimate_between_steps(std::vector<double> values, double step) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  const double spread = middle_half_width(values);
  if (spread > 4.5 * step) return {};
  const double middle = values[values.size() / 2];
  const double reach = 2.5 * step + 2 * spread;
  std::erase_if(values, [&](double value) { return std::abs(value - middle) > reach; });

  const double centre = mean(values);
  // Readings that all agree may all have begun at the same place in a step.
  if (values.back() - values.front() < step / 2)
    return Estimate{centre, centre, centre}.widened(step / 2);
  // As if there had been one more reading a step away: a rare neighbour may not have come yet.
  double squares = step * step;
  for (const double value : values) squares += (value - centre) * (value - centre);
  const auto n = static_cast<double>(values.size());
  // Above Student's t: sampling tends to stop when the scatter looks small, and the places at which
  // readings begin are not quite independent.
  const double half_width = (2.5 + 3 / (n - 1)) * std::sqrt(squares / (n - 1) / n);
  return {centre, centre - half_width, centre + half_width};
}

Estimate estimate_factor(std::span<const double> before, std::span<const double> after) {
  std::vector<double> ratios;
  for (const double old : before) {
    for (const double now : after) ratios.push_back(now / old);
  }
  if (ratios.empty()) return {};
  std::ranges::sort(ratios);
  // Hodges and Lehmann's interval, with the normal form of Mann and Whitney's distribution.
  const auto pairs = static_cast<double>(ratios.size());
  const double deviation =
      std::sqrt(pairs * static_cast<double>(before.size() + after.size() + 1) / 12);
  const auto outside = static_cast<size_t>(std::max(0.0, pairs / 2 - 2.58 * deviation));
  return {median_of_sorted(ratios), ratios[outside], ratios[ratios.size() - 1 - outside]};
}

Trend trend_of(std::span<const double> series) {
  const size_t part = std::max<size_t>(3, series.size() / 3);
  if (series.size() < 2 * part) return {};
  const std::vector<double> early = sorted_copy(series.first(part));
  const std::vector<double> late = sorted_copy(series.last(part));
  const double typical = median_of_sorted(sorted_copy(series));
  if (typical <= 0) return {};

  // Mann and Whitney's test: the share of pairs in which the late sample is the greater.
  double rises = 0;
  for (const double value : late) {
    const auto [first_tie, past_ties] = std::equal_range(early.begin(), early.end(), value);
    rises += static_cast<double>((first_tie - early.begin()) + (past_ties - early.begin())) / 2;
  }
  const auto n = static_cast<double>(part);
  const double lead = std::abs(rises / (n * n) - 0.5);
  return {(median_of_sorted(late) - median_of_sorted(early)) / typical, 0.5 + lead,
          lead * n / std::sqrt((2 * n + 1) / 12)};
}

bool has_two_modes(std::vector<double> values, double least_gap) {
  constexpr size_t fewest_values = 12;
  if (values.size() < fewest_values) return false;
  std::ranges::sort(values);
  const std::span<const double> sorted = values;
  const size_t smallest_group = std::max<size_t>(3, sorted.size() * 15 / 100);
  // A few values may lie in the gap.
  const size_t strays = sorted.size() / 25;

  for (size_t split = smallest_group; split + strays + smallest_group <= sorted.size(); ++split) {
    const auto lower = sorted.first(split);
    const auto upper = sorted.subspan(split + strays);
    const double width = std::max(middle_half_width(lower), middle_half_width(upper));
    if (upper.front() - lower.back() > std::max(least_gap, 3 * width)) return true;
  }
  return false;
}

}  // namespace gpt::bench
