#include "core/bench/claims.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "core/base/failure.hpp"
#include "core/bench/statistics.hpp"
#include "core/bench/wording.hpp"
#include "core/format/numbers.hpp"

namespace gpt::bench {
namespace {

// Noise blurs a ratio's interval, but does not move its median this far.
constexpr double wide_gap = 1.5;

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
  if (is_baseline(candidate) || !(is_baseline(baseline) || baseline.sample_count == 0)) {
    fail(GPT_ERROR_INVALID_ARGUMENT,
         "`candidate` was not compared with `baseline`; add both to one bench, and pass its first "
         "result as `baseline`");
  }
  if (std::isnan(candidate.ratio) || baseline.sample_count == 0 ||
      ((candidate.flags | baseline.flags) & GPT_BENCH_NO_WORK)) {
    return ruling(false,
                  "the candidate could not be compared with the baseline, as one of them failed "
                  "or showed no work");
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

}  // namespace gpt::bench
