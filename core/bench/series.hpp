// What has been gathered on one candidate.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "core/bench/sample.hpp"

namespace gpt::bench {

struct Sample {
  // Samples of the same round were taken close together, so comparisons pair them.
  uint32_t round = 0;
  double ns = 0;
  double empty_ns = 0;
  double host_ns = 0;
  float clock_mhz = 0;
  float power_watts = 0;
  uint32_t throttle = 0;
  bool left_work_elsewhere = false;
};

struct Series {
  // One that rests needs no more samples for now, and is woken if that changes.
  enum class State : uint8_t { active, resting, gave_up, failed };

  State state = State::active;
  // A reading has `calls` calls, and a sample is the mean of `readings` readings in a row.
  uint32_t calls = 1;
  uint32_t readings = 1;
  std::vector<Sample> samples;
  uint32_t warmup_samples = 0;
  uint32_t invalid_samples = 0;

  // Readings in a row with no rival between them, in which to look for a period.
  std::vector<Sample> streak;
  bool had_streak = false;
  bool has_heavy_calls = false;
  // In calls; 0 if there is none.
  uint64_t period = 0;

  bool gated = false;
  // How often the watchdog has had to step in, and whether it did for the latest reading.
  uint32_t gate_openings = 0;
  bool gate_just_opened = false;
  bool lost_gate = false;

  // Looks at other streams: all, those that were clear, and those that found work.
  uint32_t probes = 0;
  uint32_t clear_probes = 0;
  uint32_t busy_probes = 0;

  // How often in a row a large batch has shown nothing, and whether that was often enough.
  uint32_t blank_batches = 0;
  bool saw_nothing = false;

  double first_call_ns = 0;
  // The rounds that it has been in, and its best call in them, warm-up included.
  uint32_t visits = 0;
  double fastest_ns = std::numeric_limits<double>::infinity();
  // The host's time for a call in the last two readings.
  double latest_host_ns = 0;
  double earlier_host_ns = 0;
  // The least of the host's time that a reading has used up, with its setup and flush.
  double cheapest_ns = std::numeric_limits<double>::infinity();

  void discard_samples() noexcept {
    warmup_samples += static_cast<uint32_t>(samples.size());
    samples.clear();
  }
  // For a candidate whose samples are about to mean something else.
  void start_again() noexcept {
    discard_samples();
    streak.clear();
    visits = 0;
    fastest_ns = std::numeric_limits<double>::infinity();
  }

  [[nodiscard]] bool active() const noexcept { return state == State::active; }
  [[nodiscard]] bool in_play() const noexcept { return active() || state == State::resting; }
  // Such work shows at every probe, and on a busy machine a stall of the host shows at many.
  static constexpr uint32_t convincing_probes = 6;
  [[nodiscard]] bool has_unseen_work() const noexcept { return busy_probes >= convincing_probes; }
};

}  // namespace gpt::bench
