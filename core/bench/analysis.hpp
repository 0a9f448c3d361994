// What the samples of a bench show.
#pragma once

#include <cstdint>
#include <vector>

#include "core/bench/series.hpp"
#include "core/bench/statistics.hpp"
#include "gputimer.h"

namespace gpt::bench {

// What one series shows. Times are for one call.
struct Finding {
  Finding(const Series& source, const Instrument& instrument);

  // Whether the times are those of the candidate's work.
  [[nodiscard]] bool measured() const noexcept {
    return !times_ns.empty() && !no_work && !series->has_unseen_work();
  }
  // Whether the interval is as tight as asked, or as the timer allows.
  [[nodiscard]] bool is_precise(double precision) const;
  // A comparison cancels a slight fall, so there it takes more evidence.
  [[nodiscard]] bool is_still_falling(double precision, bool compared) const;
  // Those that the samples alone decide.
  [[nodiscard]] uint32_t flags(double precision) const;

  const Series* series;
  double overhead_ns = unknown;
  std::vector<double> times_ns;
  Estimate time;
  double host_ns = unknown;
  // The timer's step, shared among the calls of a sample.
  double step_ns = 0;
  // The step is wider than the noise, so `time` is a mean and not the median.
  bool coarse = false;
  // And the readings all agree, so that more of them are unlikely to tell more.
  bool stuck_on_a_step = false;
  // On a device, the time includes the host's gaps.
  bool ungated = false;
  // The samples cannot be told from an empty pair of marks.
  bool invisible = false;
  bool no_work = false;
  bool below_resolution = false;
};

// A sample shorter than this may be nothing but the marks' jitter.
double least_visible_ns(const Instrument& instrument);

// No real call is shorter, so a batch that would show such calls and does not has none.
double shortest_call_ns(const Instrument& instrument);

// A device's empty pair can be shorter than two marks with nothing queued between them, by a
// microsecond on PoCL. Below this, only a batch tells work from none: work grows with it.
inline constexpr double surely_work_ns = 4000;

struct Comparison {
  Estimate ratio;
  gpt_verdict verdict = GPT_VERDICT_UNDECIDED;
  // More samples would not change the verdict.
  bool settled = false;
  // The two shared enough rounds for `ratio` to be a 99% interval.
  bool paired = false;
};

gpt_verdict verdict_on(const Estimate& ratio, double tolerance);

// The ratio is `other` over `baseline`.
Comparison compare(const Finding& baseline, const Finding& other, double tolerance);

std::vector<Finding> findings_of(const std::vector<Series>& all, const Instrument& instrument);

}  // namespace gpt::bench
