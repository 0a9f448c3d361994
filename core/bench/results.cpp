#include "core/bench/results.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace gpt::bench {
namespace {

uint32_t flags_of(const Finding& finding, const Policy& policy, bool converged) {
  const Series& series = *finding.series;
  uint32_t flags = series.invalid_samples > 0 ? GPT_BENCH_BAD_TIMESTAMPS : 0;
  if (series.samples.empty()) return flags;
  flags |= finding.flags(policy.options().precision);
  if (series.state == Series::State::gave_up) {
    flags |= GPT_BENCH_GAVE_UP;
  } else if (!converged) {
    flags |= GPT_BENCH_NOT_CONVERGED;
  }
  if (series.opened_gate) flags |= GPT_BENCH_GATE_OPENED;
  if (policy.instrument().asynchronous != 0 && !policy.gated()) flags |= GPT_BENCH_UNGATED;
  // Without the gate, the host's time may be spent waiting for the device.
  if (policy.gated() && !finding.no_work && finding.host_ns > finding.time.value) {
    flags |= GPT_BENCH_LAUNCH_BOUND;
  }
  return flags;
}

const char* error_of(const Series& series, const Candidate& candidate) {
  if (!series.samples.empty()) return "";
  if (series.state != Series::State::failed) {
    return "the driver gave no usable timestamps; update it, or use another device";
  }
  return candidate.error.empty() ? "it failed on another rank" : candidate.error.c_str();
}

double per_second(double amount, const Finding& finding) {
  const bool known = amount > 0 && finding.time.value > 0 && !finding.no_work;
  return known ? amount / finding.time.value * 1e9 : unknown;
}

void assign_ranks(std::vector<gpt_bench_result>& results) {
  const auto standing = [&](uint32_t index) {
    const gpt_bench_result& result = results[index];
    if (result.verdict == GPT_VERDICT_FAILED) return std::tuple(2, 0.0);
    // A ratio is the better measure, as its pairs saw the same conditions.
    const double ns = std::isnan(result.ratio) ? result.ns : result.ratio * results[0].ns;
    return std::tuple((result.flags & GPT_BENCH_NO_WORK) != 0 ? 1 : 0, ns);
  };
  std::vector<uint32_t> order(results.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, standing);
  for (uint32_t rank = 0; rank < order.size(); ++rank) results[order[rank]].rank = rank;
}

}  // namespace

Results::Results(const Policy& policy, const std::vector<Candidate>& candidates,
                 const gpt_timer_info& timer)
    : findings_(findings_of(policy.series(), policy.instrument())) {
  static constexpr double no_samples = 0;
  const gpt_bench_options& options = policy.options();
  const Finding& baseline = findings_.front();
  const bool compared = is_comparison(findings_);

  for (const Finding& finding : findings_) {
    const Series& series = *finding.series;
    const Candidate& candidate = candidates[results_.size()];
    Comparison comparison{{1, 1, 1}, GPT_VERDICT_SAME, true};
    if (&finding != &baseline) comparison = compare(baseline, finding, options.tolerance);
    if (series.samples.empty()) comparison = {{}, GPT_VERDICT_FAILED, true};
    const bool converged = compared ? comparison.settled : finding.is_precise(options.precision);

    results_.push_back({
        .size = sizeof(gpt_bench_result),
        .name = candidate.name.c_str(),
        .error = error_of(series, candidate),
        .ns = finding.time.value,
        .low_ns = finding.time.low,
        .high_ns = finding.time.high,
        .host_ns = finding.host_ns,
        .samples_ns = finding.times_ns.empty() ? &no_samples : finding.times_ns.data(),
        .sample_count = finding.times_ns.size(),
        .bytes_per_second = per_second(candidate.bytes, finding),
        .flops_per_second = per_second(candidate.flops, finding),
        .flags = flags_of(finding, policy, converged),
        .verdict = comparison.verdict,
        .ratio = comparison.ratio.value,
        .ratio_low = comparison.ratio.low,
        .ratio_high = comparison.ratio.high,
        .tolerance = options.tolerance,
        .rank = 0,
        .batch = series.calls,
        .warmup_samples = series.warmup_samples,
        .invalid_samples = series.invalid_samples,
        .cache = policy.instrument().cold != 0 ? GPT_CACHE_COLD : GPT_CACHE_WARM,
        .gated = policy.gated() ? 1 : 0,
        .overhead_ns = finding.overhead_ns,
        .backend = timer.backend,
        .device = timer.device_name,
        .method = timer.method,
    });
  }
  assign_ranks(results_);
}

}  // namespace gpt::bench
