#include "core/bench/results.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/bench/selection.hpp"
#include "core/device/sensors.hpp"

namespace gpt::bench {
namespace {

uint32_t flags_of(const Finding& finding, const Policy& policy) {
  const Series& series = *finding.series;
  uint32_t flags = series.invalid_samples > 0 ? GPT_BENCH_BAD_TIMESTAMPS : 0;
  if (series.samples.empty()) return flags;
  flags |= finding.flags(policy.options().precision);
  if (series.has_unseen_work()) flags |= GPT_BENCH_UNSEEN_WORK;
  if (series.has_heavy_calls) flags |= GPT_BENCH_HEAVY_CALLS;
  if (series.lost_gate) flags |= GPT_BENCH_GATE_OPENED;
  if (finding.ungated) flags |= GPT_BENCH_UNGATED;
  // Without the gate, the host's time may be spent waiting for the device.
  if (series.gated && finding.measured() && finding.host_ns > finding.time.value) {
    flags |= GPT_BENCH_LAUNCH_BOUND;
  }
  return flags;
}

const char* error_of(const Series& series, const Candidate& candidate) {
  if (!series.samples.empty()) return "";
  if (series.state == Series::State::failed) {
    return candidate.error.empty() ? "it failed on another rank" : candidate.error.c_str();
  }
  return series.invalid_samples > 0
             ? "the driver gave no usable timestamps; update it, or use another device"
             : "the time ran out before it had a sample; allow more time";
}

double per_second(double amount, const Finding& finding) {
  const bool known = amount > 0 && finding.time.value > 0 && finding.measured();
  return known ? amount / finding.time.value * 1e9 : unknown;
}

double median_reading(const Series& series, float Sample::*field) {
  std::vector<double> values;
  for (const Sample& sample : series.samples) {
    if (sample.*field > 0) values.push_back(sample.*field);
  }
  return median(std::move(values));
}

uint32_t throttle_of(const Series& series) {
  uint32_t bits = 0;
  for (const Sample& sample : series.samples) bits |= sample.throttle;
  return bits;
}

}  // namespace

const char* Results::keep(std::string_view text) { return texts_.emplace(text).first->c_str(); }

void Results::add(gpt_bench_result result) {
  for_each_field(result, [&]<class Field>(const char*, Field& field) {
    if constexpr (is_text<Field>) field = keep(field);
  });
  result.parameters = keep(result.parameters);
  static constexpr double no_samples = 0;
  const std::span samples(result.samples_ns, result.sample_count);
  result.samples_ns =
      samples.empty() ? &no_samples : samples_.emplace_back(samples.begin(), samples.end()).data();
  result.measured = is_measured(result) ? 1 : 0;
  results_.push_back(result);
}

Results results_of(const Policy& policy, const std::vector<Candidate>& candidates,
                   const gpt_bench_result& common) {
  const gpt_bench_options& options = policy.options();
  const std::vector<Finding> findings = findings_of(policy.series(), policy.instrument());
  const Finding* winner = policy.seeks_fastest() ? winner_of(findings) : nullptr;
  const Finding* baseline = winner ? winner : first_measured(findings);
  if (!baseline) baseline = findings.data();
  const bool compared = is_comparison(findings);

  Results results;
  for (size_t index = 0; index < findings.size(); ++index) {
    const Finding& finding = findings[index];
    const Series& series = *finding.series;
    const Candidate& candidate = candidates[index];
    Comparison comparison{{1, 1, 1}, GPT_VERDICT_SAME, true};
    if (&finding != baseline) comparison = compare(*baseline, finding, options.tolerance);
    // It has made too few calls to show the heavy ones, which could only slow it.
    const bool unproven = series.state == Series::State::gave_up && !series.had_streak;
    if (unproven && comparison.verdict == GPT_VERDICT_FASTER)
      comparison.verdict = GPT_VERDICT_UNDECIDED;
    if (series.samples.empty()) comparison = {{}, GPT_VERDICT_FAILED, true};

    gpt_bench_result result = common;
    result.flags = flags_of(finding, policy);
    const bool dropped = winner && &finding != winner && !series.active() && finding.measured();
    if (series.state == Series::State::gave_up || (dropped && !comparison.settled)) {
      result.flags |= GPT_BENCH_GAVE_UP;
    } else if (!series.samples.empty() &&
               !(compared ? comparison.settled : finding.is_precise(options.precision))) {
      result.flags |= GPT_BENCH_NOT_CONVERGED;
    }
    result.name = candidate.name.c_str();
    result.error = error_of(series, candidate);
    result.ns = finding.time.value;
    result.low_ns = finding.time.low;
    result.high_ns = finding.time.high;
    result.mean_ns = mean(finding.times_ns);
    result.host_ns = finding.host_ns;
    result.first_call_ns = series.samples.empty() ? unknown : series.first_call_ns;
    result.samples_ns = finding.times_ns.data();
    result.sample_count = finding.times_ns.size();
    result.bytes_per_second = per_second(candidate.bytes, finding);
    result.flops_per_second = per_second(candidate.flops, finding);
    result.verdict = comparison.verdict;
    result.ratio = comparison.ratio.value;
    result.ratio_low = comparison.ratio.low;
    result.ratio_high = comparison.ratio.high;
    result.tolerance = options.tolerance;
    result.rivals = static_cast<uint32_t>(findings.size() - 1);
    result.batch = static_cast<uint32_t>(
        std::min<uint64_t>(uint64_t{series.calls} * series.readings, UINT32_MAX));
    result.period = series.period;
    result.warmup_samples = series.warmup_samples;
    result.invalid_samples = series.invalid_samples;
    result.cache = policy.instrument().cold != 0 ? GPT_CACHE_COLD : GPT_CACHE_WARM;
    result.gated = series.gated ? 1 : 0;
    result.overhead_ns = finding.overhead_ns;
    result.clock_mhz = median_reading(series, &Sample::clock_mhz);
    result.power_watts = median_reading(series, &Sample::power_watts);
    result.energy_joules = finding.measured() ? candidate.energy_joules : unknown;
    result.throttle = results.keep(throttle_names(throttle_of(series)));
    if (*result.throttle != '\0') result.flags |= GPT_BENCH_THROTTLED;
    results.add(result);
  }
  assign_ranks(results.all());
  if (winner) {
    // One that left early may have a time from a moment when the device was faster.
    const uint32_t place = results.all()[winner - findings.data()].rank;
    for (gpt_bench_result& result : results.all()) {
      result.rank = result.rank == place ? 0 : result.rank + (result.rank < place ? 1 : 0);
    }
  }
  return results;
}

void assign_ranks(std::span<gpt_bench_result> results) {
  const auto baseline = std::ranges::find_if(results, is_baseline);
  const auto standing = [&](uint32_t index) {
    const gpt_bench_result& result = results[index];
    if (has_failed(result) || std::isnan(result.ns)) return std::tuple(2, 0.0);
    // A ratio is the better measure, as its pairs saw the same conditions.
    const bool has_ratio = baseline != results.end() && !std::isnan(result.ratio * baseline->ns);
    return std::tuple(is_measured(result) ? 0 : 1,
                      has_ratio ? result.ratio * baseline->ns : result.ns);
  };
  std::vector<uint32_t> order(results.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, standing);
  for (uint32_t rank = 0; rank < order.size(); ++rank) results[order[rank]].rank = rank;
}

}  // namespace gpt::bench
