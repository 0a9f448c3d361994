// The samples of a bench, and what they show.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "core/bench/sample.hpp"
#include "core/bench/statistics.hpp"
#include "gputimer.h"

namespace gpt::bench {

struct Sample {
  // Samples of the same round were taken close together, so comparisons pair them.
  uint32_t round;
  double ns;
  double empty_ns;
  double host_ns;
};

// What has been gathered on one candidate. All its samples have `calls` calls.
struct Series {
  enum class State : uint8_t { active, gave_up, failed };

  State state = State::active;
  uint32_t calls = 1;
  std::vector<Sample> samples;
  uint32_t warmup_samples = 0;
  uint32_t invalid_samples = 0;
  bool opened_gate = false;
  // How often in a row a large batch has shown nothing, and whether that was often enough.
  uint32_t blank_batches = 0;
  bool saw_nothing = false;
  // For one call, warm-up included.
  double fastest_ns = std::numeric_limits<double>::infinity();
  double latest_host_ns = 0;

  [[nodiscard]] bool active() const noexcept { return state == State::active; }
};

// What one series shows. Times are for one call.
struct Finding {
  Finding(const Series& source, const Instrument& instrument);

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
};

// The ratio is `other` over `baseline`.
Comparison compare(const Finding& baseline, const Finding& other, double tolerance);

std::vector<Finding> findings_of(const std::vector<Series>& all, const Instrument& instrument);

// Whether the aim is verdicts. With no baseline to compare with, it is a precise time for each.
bool is_comparison(const std::vector<Finding>& findings);

// The fastest of those that are active and show work, or null.
const Finding* leader_of(const std::vector<Finding>& findings);

}  // namespace gpt::bench
