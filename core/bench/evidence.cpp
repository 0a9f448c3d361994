#include "core/bench/evidence.hpp"

#include <algorithm>
#include <cmath>

namespace gpt::bench {
namespace {

// The CPU's marks are lopsided by about this much: the caller's loop is between them, and is not
// between the empty pair.
constexpr double cpu_blur_ns = 50;
// Ten times this is about what a device's marks can show with no work between them.
constexpr double device_blur_ns = 150;

std::vector<double> column(const std::vector<Sample>& samples, double Sample::*field) {
  std::vector<double> values;
  values.reserve(samples.size());
  for (const Sample& sample : samples) values.push_back(sample.*field);
  return values;
}

std::vector<double> ratios_by_round(const Finding& baseline, const Finding& other) {
  // A time of zero is a reading within the jitter, and must not make a ratio undefined.
  constexpr double least_ns = 1e-6;
  const std::vector<Sample>& ours = other.series->samples;
  const std::vector<Sample>& theirs = baseline.series->samples;
  std::vector<double> ratios;
  for (size_t our = 0, their = 0; our < ours.size() && their < theirs.size();) {
    if (ours[our].round < theirs[their].round) {
      ++our;
    } else if (theirs[their].round < ours[our].round) {
      ++their;
    } else {
      ratios.push_back(std::max(other.times_ns[our++], least_ns) /
                       std::max(baseline.times_ns[their++], least_ns));
    }
  }
  return ratios;
}

gpt_verdict verdict_on(const Estimate& ratio, double tolerance) {
  // The edges are reciprocal, so that swapping two candidates mirrors the verdict.
  const double upper = 1 + tolerance;
  const double lower = 1 / upper;
  if (ratio.low > upper) return GPT_VERDICT_SLOWER;
  if (ratio.high < lower) return GPT_VERDICT_FASTER;
  return ratio.low >= lower && ratio.high <= upper ? GPT_VERDICT_SAME : GPT_VERDICT_UNDECIDED;
}

// One of the two left early, perhaps with a single sample, so only a wide gap is a difference.
Comparison compare_roughly(const Finding& baseline, const Finding& other, double tolerance) {
  constexpr double wide_gap = 0.5;
  const Estimate ratio{other.time.value / baseline.time.value, other.time.low / baseline.time.high,
                       other.time.high / baseline.time.low};
  const gpt_verdict verdict = verdict_on(ratio, std::max(tolerance, wide_gap));
  return {ratio, verdict == GPT_VERDICT_SAME ? GPT_VERDICT_UNDECIDED : verdict, true};
}

}  // namespace

double least_visible_ns(const Instrument& instrument) {
  return std::max(instrument.resolution_ns, 400.0);
}

double shortest_call_ns(const Instrument& instrument) {
  return instrument.asynchronous != 0 ? 100 : 0.01;
}

Finding::Finding(const Series& source, const Instrument& instrument) : series(&source) {
  if (source.samples.empty()) return;
  const double calls = source.calls;
  overhead_ns = std::max(0.0, median(column(source.samples, &Sample::empty_ns)));
  host_ns = median(column(source.samples, &Sample::host_ns)) / calls;

  times_ns = column(source.samples, &Sample::ns);
  // Vendors state the resolution of their coarsest device, so finer steps are believed when seen.
  const double step = std::min(instrument.resolution_ns, finest_step(times_ns));
  step_ns = step / calls;
  for (double& ns : times_ns) ns = std::max(0.0, ns - overhead_ns) / calls;
  // Readings that all fall on one step of the clock agree exactly, and are not exact.
  time = estimate_median(times_ns, 0.95).widened(step_ns / 2);

  const double sample_ns = time.value * calls;
  const bool on_device = instrument.asynchronous != 0;
  invisible = sample_ns < least_visible_ns(instrument) ||
              time.value < shortest_call_ns(instrument) ||
              (on_device && source.saw_nothing && sample_ns < surely_work_ns);
  no_work = invisible && (on_device || source.saw_nothing);
  below_resolution = !source.saw_nothing &&
                     sample_ns < 10 * std::max(step, on_device ? device_blur_ns : cpu_blur_ns);
}

bool Finding::is_precise(double precision) const {
  return times_ns.size() >= samples_for_95_percent &&
         (no_work || time.half_width() <= std::max(precision * time.value, step_ns));
}

bool Finding::is_still_falling(double precision, bool compared) const {
  const Trend trend = trend_of(times_ns);
  if (invisible || trend.significance < 1.9) return false;
  // A long ramp moves little in a short run, so even a slight fall counts if it is unmistakable.
  const bool unmistakable = trend.agreement >= (trend.significance > 4 && !compared ? 0.9 : 0.98);
  return (trend.change < -3 * precision && trend.agreement >= 0.8) ||
         (trend.change < -precision / 4 && unmistakable);
}

uint32_t Finding::flags(double precision) const {
  if (no_work) return GPT_BENCH_NO_WORK | (below_resolution ? GPT_BENCH_BELOW_RESOLUTION : 0);
  uint32_t flags = below_resolution ? GPT_BENCH_BELOW_RESOLUTION : 0;
  const Trend trend = trend_of(times_ns);
  if (trend.significance > 2.8 && trend.agreement >= 0.8 &&
      std::abs(trend.change) > 3 * precision) {
    flags |= GPT_BENCH_DRIFT;
  } else if (has_two_modes(times_ns, std::max(0.05 * time.value, 2 * step_ns))) {
    flags |= GPT_BENCH_TWO_MODES;
  }
  return flags;
}

Comparison compare(const Finding& baseline, const Finding& other, double tolerance) {
  if (other.series->state == Series::State::failed) return {{}, GPT_VERDICT_FAILED, true};
  const bool both_active = baseline.series->active() && other.series->active();
  if (baseline.times_ns.empty() || other.times_ns.empty())
    return {.ratio = {}, .settled = !both_active};
  if (baseline.no_work || other.no_work) return {.ratio = {}, .settled = true};
  if (baseline.time.value == 0 || other.time.value == 0) return {.ratio = {}, .settled = true};

  if (!both_active) return compare_roughly(baseline, other, tolerance);

  const std::vector<double> ratios = ratios_by_round(baseline, other);
  const Estimate sampled = estimate_median(ratios, 0.99);
  const double step =
      sampled.value * (baseline.step_ns / baseline.time.value + other.step_ns / other.time.value);
  const Estimate ratio = sampled.widened(step / 2);
  if (ratios.size() < samples_for_99_percent) return {ratio};

  // A ratio on the very edge of the tolerance would stay undecided for ever.
  const gpt_verdict verdict = verdict_on(ratio, tolerance);
  const bool cannot_improve = sampled.half_width() <= std::max(tolerance / 10, step / 2);
  return {ratio, verdict, verdict != GPT_VERDICT_UNDECIDED || cannot_improve};
}

std::vector<Finding> findings_of(const std::vector<Series>& all, const Instrument& instrument) {
  std::vector<Finding> findings;
  findings.reserve(all.size());
  for (const Series& series : all) findings.emplace_back(series, instrument);
  return findings;
}

bool is_comparison(const std::vector<Finding>& findings) {
  return findings.size() > 1 && findings[0].series->active() && !findings[0].no_work;
}

const Finding* leader_of(const std::vector<Finding>& findings) {
  const Finding* leader = nullptr;
  for (const Finding& finding : findings) {
    if (!finding.series->active() || finding.times_ns.empty() || finding.invisible) continue;
    if (!leader || finding.time.value < leader->time.value) leader = &finding;
  }
  return leader;
}

}  // namespace gpt::bench
