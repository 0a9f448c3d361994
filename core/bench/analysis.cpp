#include "core/bench/analysis.hpp"

#include <algorithm>
#include <cmath>

namespace gpt::bench {
namespace {

// The CPU's marks are lopsided by about this much: the caller's loop is between them, and is not
// between the empty pair.
constexpr double cpu_blur_ns = 50;
// Ten times this is about what a device's marks can show with no work between them.
constexpr double device_blur_ns = 150;
// A finer step than this is lost in the jitter of any marks.
constexpr double least_coarse_step_ns = 16;

std::vector<double> column(const std::vector<Sample>& samples, double Sample::*field) {
  std::vector<double> values;
  values.reserve(samples.size());
  for (const Sample& sample : samples) values.push_back(sample.*field);
  return values;
}

Estimate scaled(const Estimate& estimate, double factor) {
  return {estimate.value * factor, estimate.low * factor, estimate.high * factor};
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

// One of the two left early, perhaps with a single sample, so only a wide gap is a difference.
Comparison compare_roughly(const Finding& baseline, const Finding& other, double tolerance) {
  constexpr double wide_gap = 0.5;
  const Estimate ratio{other.time.value / baseline.time.value, other.time.low / baseline.time.high,
                       other.time.high / baseline.time.low};
  const gpt_verdict verdict = verdict_on(ratio, std::max(tolerance, wide_gap));
  const bool can_go_on = baseline.series->in_play() && other.series->in_play();
  return {ratio, verdict == GPT_VERDICT_SAME ? GPT_VERDICT_UNDECIDED : verdict, !can_go_on};
}

Comparison compare_readings(const Finding& baseline, const Finding& other, double tolerance) {
  const std::vector<double> ratios = ratios_by_round(baseline, other);
  const bool paired = ratios.size() >= samples_for_99_percent;
  if (ratios.empty() || (!paired && !(baseline.series->active() && other.series->active()))) {
    return compare_roughly(baseline, other, tolerance);
  }
  const double step = baseline.step_ns / baseline.time.value + other.step_ns / other.time.value;
  Estimate ratio = estimate_median(ratios, 0.99);
  // A ratio on the very edge of the tolerance would stay undecided for ever.
  bool cannot_improve = false;
  if ((baseline.coarse || other.coarse) && step > tolerance / 10) {
    // The ratios within rounds would take only a few values, none of them the truth.
    constexpr double from_95_to_99_percent = 1.32;
    const double value = other.time.value / baseline.time.value;
    const double doubt = std::hypot(baseline.time.half_width() / baseline.time.value,
                                    other.time.half_width() / other.time.value);
    ratio = Estimate{value, value, value}.widened(from_95_to_99_percent * doubt * value);
    cannot_improve =
        ratio.half_width() <= tolerance / 10 || baseline.stuck_on_a_step || other.stuck_on_a_step;
  } else {
    const double least_doubt = ratio.value * step / 2;
    cannot_improve = ratio.half_width() <= std::max(tolerance / 10, least_doubt);
    ratio = ratio.widened(least_doubt);
  }
  if (!paired) return {ratio};
  const gpt_verdict verdict = verdict_on(ratio, tolerance);
  return {ratio, verdict, verdict != GPT_VERDICT_UNDECIDED || cannot_improve, true};
}

// How far the device's own time may be from the one measured, as factors. Without a gate, the
// device may have been idle for as long as the host was queueing, and within the empty pair too.
Estimate device_share(const Finding& finding) {
  if (!finding.ungated) return {1, 1, 1};
  return {1, std::max(1 - finding.host_ns / finding.time.value, 1e-9),
          1 + finding.overhead_ns / finding.series->calls / finding.time.value};
}

}  // namespace

double least_visible_ns(const Instrument& instrument) {
  return std::max(instrument.resolution_ns / 2, 400.0);
}

double shortest_call_ns(const Instrument& instrument) {
  return instrument.asynchronous != 0 ? 100 : 0.01;
}

Finding::Finding(const Series& source, const Instrument& instrument) : series(&source) {
  if (source.samples.empty()) return;
  const double calls = source.calls;
  const double step = instrument.resolution_ns;
  step_ns = step / calls;
  host_ns = median(column(source.samples, &Sample::host_ns)) / calls;

  const std::vector<double> empties_ns = column(source.samples, &Sample::empty_ns);
  times_ns = column(source.samples, &Sample::ns);
  Estimate net;
  if (step >= least_coarse_step_ns) {
    std::vector<double> differences = times_ns;
    for (size_t at = 0; at < differences.size(); ++at) differences[at] -= empties_ns[at];
    net = estimate_between_steps(std::move(differences), step);
    overhead_ns = estimate_between_steps(empties_ns, step).value;
  }
  overhead_ns = std::max(0.0, std::isnan(overhead_ns) ? median(empties_ns) : overhead_ns);
  for (double& ns : times_ns) ns = std::max(0.0, ns - overhead_ns) / calls;

  coarse = net.value > 0;
  if (coarse) {
    const auto [least, most] = std::ranges::minmax(times_ns);
    stuck_on_a_step = most - least < step_ns / 2 && net.high - net.value > 0.49 * step;
    time = scaled(net, 1 / calls).widened(0);
  } else {
    time = estimate_median(times_ns, 0.95).widened(step_ns / 2);
  }

  const double sample_ns = time.value * calls;
  const bool on_device = instrument.asynchronous != 0;
  ungated = on_device && !source.gated;
  invisible = sample_ns < least_visible_ns(instrument) ||
              time.value < shortest_call_ns(instrument) ||
              (on_device && source.saw_nothing && sample_ns < surely_work_ns);
  no_work = invisible && (on_device || source.saw_nothing);
  below_resolution = !source.saw_nothing &&
                     sample_ns < 10 * std::max(step, on_device ? device_blur_ns : cpu_blur_ns);
}

bool Finding::is_precise(double precision) const {
  if (times_ns.size() < samples_for_95_percent) return false;
  if (!measured() || stuck_on_a_step) return true;
  const double asked_ns = precision * time.value;
  // Readings of a coarse clock are cheap to refine, and a fraction of a step is worth knowing.
  if (coarse) return time.half_width() <= std::max(asked_ns / 20, step_ns / 6);
  return time.half_width() <= std::max(asked_ns, step_ns);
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
  uint32_t flags = below_resolution ? GPT_BENCH_BELOW_RESOLUTION : 0;
  if (no_work) return flags | GPT_BENCH_NO_WORK;
  const Trend trend = trend_of(times_ns);
  if (trend.significance > 2.8 && trend.agreement >= 0.8 &&
      std::abs(trend.change) > 3 * precision) {
    flags |= GPT_BENCH_DRIFT;
  } else if (has_two_modes(times_ns, std::max(0.05 * time.value, 2 * step_ns))) {
    flags |= GPT_BENCH_TWO_MODES;
  }
  return flags;
}

gpt_verdict verdict_on(const Estimate& ratio, double tolerance) {
  // The edges are reciprocal, so that swapping two candidates mirrors the verdict.
  const double upper = 1 + tolerance;
  const double lower = 1 / upper;
  if (ratio.low > upper) return GPT_VERDICT_SLOWER;
  if (ratio.high < lower) return GPT_VERDICT_FASTER;
  return ratio.low >= lower && ratio.high <= upper ? GPT_VERDICT_SAME : GPT_VERDICT_UNDECIDED;
}

Comparison compare(const Finding& baseline, const Finding& other, double tolerance) {
  if (other.series->state == Series::State::failed) return {{}, GPT_VERDICT_FAILED, true};
  if (baseline.times_ns.empty() || other.times_ns.empty()) {
    return {.ratio = {}, .settled = !(baseline.series->in_play() && other.series->in_play())};
  }
  if (!baseline.measured() || !other.measured() || baseline.time.value == 0 ||
      other.time.value == 0) {
    return {.ratio = {}, .settled = true};
  }
  Comparison comparison = compare_readings(baseline, other, tolerance);
  const Estimate theirs = device_share(baseline);
  const Estimate ours = device_share(other);
  const Estimate on_device{comparison.ratio.value, comparison.ratio.low * ours.low / theirs.high,
                           comparison.ratio.high * ours.high / theirs.low};
  if (verdict_on(on_device, tolerance) != comparison.verdict) {
    comparison.verdict = GPT_VERDICT_UNDECIDED;
  }
  return comparison;
}

std::vector<Finding> findings_of(const std::vector<Series>& all, const Instrument& instrument) {
  std::vector<Finding> findings;
  findings.reserve(all.size());
  for (const Series& series : all) findings.emplace_back(series, instrument);
  return findings;
}

}  // namespace gpt::bench
