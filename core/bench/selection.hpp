// Who is measured against whom, and which candidates need more samples.
#pragma once

#include <vector>

#include "core/bench/analysis.hpp"

namespace gpt::bench {

// The first that was measured, or null.
const Finding* first_measured(const std::vector<Finding>& findings);

// The fastest of those that were measured and not given up on, or null.
const Finding* leader_of(const std::vector<Finding>& findings);

// The same by the ratios within rounds, for a bench whose candidates left at different times.
const Finding* winner_of(const std::vector<Finding>& findings);

// Whether the aim is verdicts. With nothing to compare, it is a precise time for each.
bool is_comparison(const std::vector<Finding>& findings);

// Those that lack a verdict against the baseline or the leader, with those two. Unless
// `may_find_differences`, only a verdict of "same" is believed.
std::vector<bool> lacking_verdicts(const std::vector<Finding>& findings,
                                   const gpt_bench_options& options, bool may_find_differences);

// Those that may yet beat `winner` by more than the tolerance.
std::vector<bool> contenders(const std::vector<Finding>& findings, const Finding& winner,
                             double tolerance);

// The one that would pass `ahead` first if outliers counted; null if none is behind it.
const Finding* closest_behind(const std::vector<Finding>& findings, const Finding& ahead,
                              double tolerance);

}  // namespace gpt::bench
