#include "core/bench/assertions.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "core/base/failure.hpp"
#include "core/bench/statistics.hpp"
#include "core/bench/text_output.hpp"
#include "core/format/numbers.hpp"
#include "core/format/text.hpp"

namespace gpt::bench {
namespace {

// Noise blurs a ratio's interval, but does not move its median this far.
constexpr double wide_gap = 1.5;

constexpr const char* ungated_reason =
    "without the gate, the host's time hides the device's; take any wait out of the work, or time "
    "both together on \"cpu\"";

gpt_bench_ruling ruling(bool passed, const std::string& reason) {
  gpt_bench_ruling made{};
  made.passed = passed ? 1 : 0;
  copy_text(made.reason, reason);
  return made;
}

// Why the times do not bear the claim out, or nothing.
std::string objection_to(gpt_bench_claim claim, const gpt_bench_result& candidate,
                         bool has_interval) {
  const double most = 1 + candidate.tolerance;
  if (candidate.verdict == GPT_VERDICT_FASTER) return "";
  if (claim == GPT_CLAIM_NOT_SLOWER && candidate.verdict != GPT_VERDICT_SLOWER) {
    // The worse a regression, the fewer rounds fit in the time, so too few must not pass for noise.
    // Without an interval, `ratio_low` is the best round's.
    if (candidate.ratio <= wide_gap * most && (has_interval || candidate.ratio_low <= most))
      return "";
  }
  return std::string("the candidate should be ") +
         (claim == GPT_CLAIM_FASTER ? "faster" : "no slower") + " than the baseline, but takes " +
         format::significant(candidate.ratio, 4) + " times as long, and the verdict is '" +
         verdict_name(candidate.verdict) + "'" +
         (has_interval ? "" : "; a verdict needs more rounds, so allow more time or samples");
}

}  // namespace

gpt_bench_ruling judge(const gpt_bench_result& candidate, const gpt_bench_result& baseline,
                       gpt_bench_claim claim) {
  if (claim != GPT_CLAIM_NOT_SLOWER && claim != GPT_CLAIM_FASTER) {
    fail(GPT_ERROR_INVALID_ARGUMENT, "`claim` is %d; pass a GPT_CLAIM_ constant", claim);
  }
  if (!is_measured(candidate) || !is_measured(baseline) || std::isnan(candidate.ratio)) {
    return ruling(false,
                  "the candidate could not be compared with the baseline, as one of them failed "
                  "or its work was not seen");
  }
  if (is_baseline(candidate) || !is_baseline(baseline)) {
    fail(GPT_ERROR_INVALID_ARGUMENT,
         "`candidate` was not compared with `baseline`; add both to one bench, and pass its first "
         "result as `baseline`");
  }
  if (candidate.verdict == GPT_VERDICT_UNDECIDED &&
      (is_upper_bound(candidate) || is_upper_bound(baseline))) {
    return ruling(false, std::string("the candidate could not be compared with the baseline: ") +
                             ungated_reason);
  }
  const bool has_interval =
      std::min(candidate.sample_count, baseline.sample_count) >= samples_for_99_percent;
  if (const std::string objection = objection_to(claim, candidate, has_interval);
      !objection.empty()) {
    return ruling(false, objection);
  }
  const double most = 1 + candidate.tolerance;
  if ((candidate.flags & GPT_BENCH_LAUNCH_BOUND) != 0 &&
      candidate.host_ns > wide_gap * most * std::max(baseline.host_ns, baseline.ns)) {
    return ruling(true, "the candidate passes on the device, but takes " +
                            format::duration(candidate.host_ns) + " to launch, against " +
                            format::duration(baseline.host_ns) + ", so a program may be slower");
  }
  return ruling(true,
                candidate.ratio_high > most ? "the candidate may be slower than the baseline" : "");
}

size_t best_of(ResultList results) {
  if (results.empty()) fail(GPT_ERROR_INVALID_ARGUMENT, "there are no results; pass at least one");
  const gpt_bench_result* best = nullptr;
  for (const gpt_bench_result& result : results) {
    if (is_measured(result) && (!best || result.ns < best->ns)) best = &result;
  }
  if (!best) {
    fail(GPT_ERROR_WORK_FAILED, "nothing was measured; %.200s: %.700s",
         format::printable(results[0].name).c_str(),
         format::printable(why_unmeasured(results[0])).c_str());
  }
  // Within a bench the ranks decide, as they come from samples taken side by side.
  for (const gpt_bench_result& result : results) {
    const bool is_rival = result.serial != 0 && result.serial == best->serial &&
                          std::string_view(result.process) == best->process;
    if (is_rival && is_measured(result) && result.rank < best->rank) best = &result;
  }
  for (const gpt_bench_result& result : results) {
    if (&result == best || !is_measured(result) || !is_upper_bound(result) ||
        least_device_ns(result) > best->ns) {
      continue;
    }
    fail(GPT_ERROR_WORK_FAILED, "\"%.200s\" may be faster than \"%.200s\": %s",
         format::printable(result.name).c_str(), format::printable(best->name).c_str(),
         ungated_reason);
  }
  return static_cast<size_t>(best - results.data());
}

}  // namespace gpt::bench
