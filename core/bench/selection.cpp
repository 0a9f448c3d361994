#include "core/bench/selection.hpp"

#include <algorithm>

namespace gpt::bench {
namespace {

bool can_win(const Finding& finding) {
  return finding.series->in_play() && finding.measured() && !finding.invisible;
}

// How far a typical candidate's time is above its best call.
double typical_noise(const std::vector<Finding>& findings) {
  std::vector<double> excesses;
  for (const Finding& finding : findings) {
    const double fastest_ns = finding.series->fastest_ns;
    if (can_win(finding) && fastest_ns > 0) {
      excesses.push_back(std::max(0.0, finding.time.value / fastest_ns - 1));
    }
  }
  // Of two or three readings, often half are the best themselves.
  if (excesses.empty()) return 0;
  std::ranges::sort(excesses);
  return excesses[excesses.size() * 2 / 3];
}

// Noise mostly adds time, so one whose best call is well behind the winner's usual one has lost.
// The margin covers a machine that was slow at each of its visits, which is soon unlikely.
bool is_outrun(const Finding& finding, const Finding& winner, double noise) {
  const double visits = finding.series->visits;
  if (visits < 2) return false;
  const double margin = (1 + 8 * noise) / (visits * visits);
  return finding.series->fastest_ns - finding.step_ns > winner.time.value * (1 + margin) &&
         visits < samples_for_99_percent + 2;
}

// Every look is another chance to find a false difference, so one must do more than scrape past.
bool is_clear(const Comparison& comparison, double tolerance) {
  const Estimate& ratio = comparison.ratio;
  const Estimate wider{ratio.value, ratio.low - 0.15 * (ratio.value - ratio.low),
                       ratio.high + 0.15 * (ratio.high - ratio.value)};
  return verdict_on(wider, tolerance) == verdict_on(ratio, tolerance);
}

}  // namespace

const Finding* first_measured(const std::vector<Finding>& findings) {
  const auto found = std::ranges::find_if(findings, &Finding::measured);
  return found != findings.end() ? &*found : nullptr;
}

const Finding* leader_of(const std::vector<Finding>& findings) {
  const Finding* leader = nullptr;
  for (const Finding& finding : findings) {
    if (can_win(finding) && (!leader || finding.time.value < leader->time.value)) leader = &finding;
  }
  return leader;
}

const Finding* winner_of(const std::vector<Finding>& findings) {
  // Times from earlier rounds are no match for later ones, as the device's speed drifts.
  const auto standing = [](const Finding& finding) {
    return std::pair(-int64_t{finding.series->samples.back().round}, finding.time.value);
  };
  const Finding* latest = nullptr;
  for (const Finding& finding : findings) {
    if (can_win(finding) && (!latest || standing(finding) < standing(*latest))) latest = &finding;
  }
  if (!latest) return nullptr;
  const Finding* winner = latest;
  double least_ratio = 1;
  for (const Finding& finding : findings) {
    if (!can_win(finding) || &finding == latest) continue;
    const Comparison comparison = compare(*latest, finding, 0);
    if (comparison.paired && comparison.ratio.value < least_ratio) {
      least_ratio = comparison.ratio.value;
      winner = &finding;
    }
  }
  return winner;
}

const Finding* closest_behind(const std::vector<Finding>& findings, const Finding& ahead,
                              double tolerance) {
  std::vector<const Finding*> behind;
  for (const Finding& finding : findings) {
    const bool is_faster = finding.time.value * (1 + tolerance) < ahead.time.value;
    if (&finding != &ahead && can_win(finding) && !is_faster) behind.push_back(&finding);
  }
  if (behind.empty()) return nullptr;
  // The very next may have heavy calls too. But on a busy machine, one of many has always been
  // lucky.
  const auto end = behind.begin() + std::min<ptrdiff_t>(std::ssize(behind), 3);
  std::ranges::partial_sort(behind, end, {}, [](const Finding* each) { return each->time.value; });
  return *std::ranges::min_element(behind.begin(), end, {},
                                   [](const Finding* each) { return mean(each->times_ns); });
}

bool is_comparison(const std::vector<Finding>& findings) {
  return std::ranges::count_if(findings, &Finding::measured) > 1 &&
         first_measured(findings)->series->in_play();
}

std::vector<bool> lacking_verdicts(const std::vector<Finding>& findings,
                                   const gpt_bench_options& options, bool may_find_differences) {
  std::vector<bool> needed(findings.size());
  const bool compared = is_comparison(findings);
  const Finding* const rivals[] = {first_measured(findings), leader_of(findings)};
  for (size_t index = 0; index < findings.size(); ++index) {
    const Finding& finding = findings[index];
    if (!finding.series->in_play()) continue;
    if (!compared) {
      needed[index] = !finding.is_precise(options.precision);
      continue;
    }
    for (const Finding* rival : rivals) {
      if (!rival || rival == &finding) continue;
      const Comparison comparison = compare(*rival, finding, options.tolerance);
      const bool believed = (may_find_differences && is_clear(comparison, options.tolerance)) ||
                            comparison.verdict == GPT_VERDICT_SAME || !finding.series->active();
      if (comparison.settled && believed) continue;
      needed[index] = true;
      needed[rival - findings.data()] = true;
    }
  }
  return needed;
}

std::vector<bool> contenders(const std::vector<Finding>& findings, const Finding& winner,
                             double tolerance) {
  std::vector<bool> needed(findings.size());
  const double noise = typical_noise(findings);
  for (size_t index = 0; index < findings.size(); ++index) {
    const Finding& finding = findings[index];
    if (&finding == &winner || !finding.series->in_play()) continue;
    if (!finding.measured()) {
      needed[index] = finding.times_ns.empty();
    } else if (!is_outrun(finding, winner, noise)) {
      const Comparison comparison = compare(winner, finding, tolerance);
      // Half the tolerance, since a winner that is chosen from many has been lucky too.
      const bool cannot_win = comparison.paired && comparison.ratio.low * (1 + tolerance / 2) >= 1;
      needed[index] = !comparison.settled && !cannot_win;
    }
  }
  return needed;
}

}  // namespace gpt::bench
