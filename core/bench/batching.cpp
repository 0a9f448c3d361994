#include "core/bench/batching.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace gpt::bench {
namespace {

struct Limits {
  // Long enough for the marks' error to be a fraction of a percent.
  double sample_ns;
  double most_calls;
};

Limits limits_of(const Instrument& instrument) {
  const double steps_ns = 100 * instrument.resolution_ns;
  // A closed gate holds about a thousand launches, and a call may make several.
  if (instrument.asynchronous != 0) return {std::max(steps_ns, 2 * surely_work_ns), 256};
  return {std::max(steps_ns, 40'000.0), 1 << 24};
}

uint32_t wanted_calls(const Finding& finding, const Limits& limits) {
  constexpr double most_growth = 16;
  constexpr double longest_queueing_ns = 20e6;
  const double calls = finding.series->calls;
  // Within a factor of two is near enough, or noise would keep starting the samples again.
  if (!finding.invisible && finding.time.value * calls >= limits.sample_ns / 2) return 1;
  const double enough =
      finding.invisible ? limits.most_calls : limits.sample_ns / finding.time.value;
  const double wanted = std::min({enough, calls * most_growth, limits.most_calls,
                                  longest_queueing_ns / std::max(finding.host_ns, 1.0)});
  return std::bit_ceil(static_cast<uint32_t>(std::ceil(wanted)));
}

}  // namespace

bool resize_batches(std::vector<Series>& all, const std::vector<Finding>& findings,
                    const Instrument& instrument) {
  const Limits limits = limits_of(instrument);
  std::vector<size_t> by_time;
  for (size_t index = 0; index < all.size(); ++index) {
    const Series& series = all[index];
    if (series.active() && !series.saw_nothing && !series.has_unseen_work() &&
        !series.samples.empty())
      by_time.push_back(index);
  }
  std::ranges::stable_sort(by_time, {}, [&](size_t index) { return findings[index].time.value; });

  bool changed = false;
  const Finding* faster = nullptr;
  for (const size_t index : by_time) {
    const Finding& finding = findings[index];
    Series& series = all[index];
    uint32_t calls = std::max(series.calls, wanted_calls(finding, limits));
    const bool blank = finding.invisible &&
                       series.calls * shortest_call_ns(instrument) >= least_visible_ns(instrument);
    series.blank_batches = blank ? series.blank_batches + 1 : 0;
    if (blank) {
      // Once is no proof: a stall within the empty pair hides real work too.
      series.saw_nothing = series.blank_batches == 3;
      // The work is probably going to another stream, where nothing stops it from piling up.
      calls = series.saw_nothing ? 1 : series.calls;
    } else {
      // A batch spreads the marks' cost and adds gaps, so close rivals need batches of one size.
      if (faster && finding.time.value <= 1.5 * faster->time.value) {
        calls = std::max(calls, faster->series->calls);
      }
      faster = &finding;
    }
    changed |= blank || calls != series.calls;
    if (calls != series.calls) series.streak.clear();
    series.calls = calls;
  }
  return changed;
}

}  // namespace gpt::bench
