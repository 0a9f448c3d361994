#include "core/bench/heavy_calls.hpp"

#include <algorithm>
#include <cmath>

namespace gpt::bench {
namespace {

using Answer = HeavyCalls::Answer;

// The accepted chance of blaming a candidate for noise.
constexpr double risk = 0.001;

struct Level {
  double usual;
  // Noise alone seldom takes a value past this.
  double threshold;
};

// From the low end, which the heavy calls and the stalls have not touched.
Level level_of(std::span<const double> values, double step) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  const double usual = sorted[sorted.size() / 4];
  const double noise = usual - sorted[sorted.size() / 20];
  return {usual, usual + std::max({5 * noise, 2 * step, 0.05 * std::abs(usual)})};
}

struct Pattern {
  uint32_t period = 0;
  // What it adds to the mean.
  double excess = 0;
  // That noise would have made one of its places high every time.
  double chance = 1;
};

Pattern pattern_at(std::span<const double> values, uint32_t period, const Level& level) {
  Pattern pattern{period};
  double others = 0;
  double high_others = 0;
  for (size_t place = 0; place < period; ++place) {
    double least = values[place];
    double count = 0;
    double high = 0;
    for (size_t at = place; at < values.size(); at += period, ++count) {
      least = std::min(least, values[at]);
      high += values[at] > level.threshold ? 1 : 0;
    }
    if (high == count) {
      pattern.excess += (least - level.usual) / period;
    } else {
      others += count;
      high_others += high;
    }
  }
  const size_t cycles = values.size() / period;
  pattern.chance = std::pow((high_others + 2) / (others + 2), static_cast<double>(cycles));
  return pattern;
}

// The places in a cycle whose values are high every time.
Pattern strongest_pattern(std::span<const double> values, double step, double precision) {
  Level level = level_of(values, step);
  // The pauses may have slowed every call.
  level.threshold = std::max(level.threshold, level_of(values.last(streak_length), step).threshold);
  Pattern best{.excess = precision * std::abs(level.usual)};
  for (uint32_t period = 2; period <= longest_period; ++period) {
    const Pattern pattern = pattern_at(values, period, level);
    // A multiple of the true period explains as much, and by chance a little more.
    if (pattern.excess > best.excess * (best.period != 0 ? 1.25 : 1)) best = pattern;
  }
  return best;
}

// All that is known of a candidate's calls, those of its streak included.
struct Average {
  explicit Average(const Finding& finding) {
    const Series& series = *finding.series;
    std::vector<double> times_ns = finding.times_ns;
    for (const Sample& each : series.streak) {
      times_ns.push_back((each.ns - finding.overhead_ns) / series.calls);
    }
    count = static_cast<double>(times_ns.size());
    ns = mean(times_ns);
    median_ns = median(times_ns);
    for (const double time_ns : times_ns) {
      error_ns += (time_ns - ns) * (time_ns - ns);
      heavy += time_ns > 1.5 * median_ns + 4 * finding.step_ns ? 1 : 0;
    }
    error_ns = std::sqrt(error_ns) / count;
  }

  double count = 0;
  double heavy = 0;
  double median_ns = 0;
  double ns = 0;
  // The standard error of that mean.
  double error_ns = 0;
};

}  // namespace

HeavyCalls find_period(const std::vector<Sample>& streak, double step_ns, double precision) {
  if (streak.size() < streak_length) return {Answer::maybe};
  std::vector<double> values;
  values.reserve(streak.size());
  for (const Sample& sample : streak) values.push_back(sample.ns);
  Pattern pattern = strongest_pattern(values, step_ns, precision);
  if (pattern.period == 0) {
    // Where most calls are heavy, it is the light ones that stand out.
    for (double& value : values) value = -value;
    pattern = strongest_pattern(values, step_ns, precision);
  }
  if (pattern.period == 0) return {};

  constexpr double places_tried = longest_period * (longest_period + 1) / 2.0;
  const size_t confirming = std::max<size_t>(3 * size_t{pattern.period}, 16);
  if (streak.size() >= streak_length + confirming && pattern.chance * places_tried < risk) {
    return {Answer::yes, pattern.period};
  }
  return {streak.size() < 5 * streak_length ? Answer::maybe : Answer::no};
}

Answer leaves_work_periodically(std::vector<Sample> streak) {
  for (Sample& sample : streak) sample.ns = sample.left_work_elsewhere ? 1 : 0;
  return find_period(streak, 0.1, 0).answer;
}

HeavyCalls find_own_outliers(const Finding& finding, const Finding& rival, double tolerance) {
  if (finding.series->readings > 1 || !finding.measured() || !rival.measured()) return {};
  const Average ours(finding);
  const Average theirs(rival);
  const double by_medians = ours.median_ns / theirs.median_ns;
  if (!(by_medians <= 1 + tolerance) || ours.ns < 1.2 * ours.median_ns) return {};
  const double edge = by_medians * (1 + tolerance) < 1 ? 1 / (1 + tolerance) : 1 + tolerance;
  // The machine's stalls swell both means alike, within this much.
  const double excused = 1.1 * by_medians;
  if (ours.ns <= std::max(edge, excused) * theirs.ns || ours.heavy < 2 ||
      ours.heavy * 2 * streak_length < ours.count) {
    return {};
  }
  constexpr double deviations_at_that_risk = 3.1;
  const double error_ns = std::hypot(ours.error_ns, excused * theirs.error_ns);
  // A rival with few calls may just have missed the stalls.
  const bool was_exposed =
      theirs.count * rival.series->readings * ours.heavy / ours.count > -std::log(risk);
  if (was_exposed && ours.ns - excused * theirs.ns > deviations_at_that_risk * error_ns) {
    return {Answer::yes, static_cast<uint32_t>(6 * ours.count / ours.heavy)};
  }
  return {ours.count < 32 * streak_length ? Answer::maybe : Answer::no};
}

}  // namespace gpt::bench
