// A median hides a cost that only some calls pay, and a mean blames the candidate for the machine's
// own stalls. These two tests tell which it is.
#pragma once

#include <cstdint>

#include "core/bench/analysis.hpp"

namespace gpt::bench {

inline constexpr uint32_t longest_period = 32;
inline constexpr size_t streak_length = 2 * size_t{longest_period};

struct HeavyCalls {
  enum class Answer : uint8_t { no, maybe, yes };

  Answer answer = Answer::no;
  // With a yes: how many readings in a row make a fair sample.
  uint32_t readings = 1;
};

// Whether the streak has a period that moves its mean by more than `precision`. A pattern counts
// only once it has gone on past `streak_length`, where the host must pause for random times: the
// machine's stalls can be as regular, but they follow the clock and not the count of calls.
HeavyCalls find_period(const std::vector<Sample>& streak, double step_ns, double precision);

// Whether heavy calls with no pattern make the mean overturn a verdict that the median would give.
HeavyCalls find_own_outliers(const Finding& finding, const Finding& rival, double tolerance);

// Whether every nth call leaves work on another stream. A stall of the host looks the same to one
// probe, but keeps to no period.
HeavyCalls::Answer leaves_work_periodically(std::vector<Sample> streak);

}  // namespace gpt::bench
