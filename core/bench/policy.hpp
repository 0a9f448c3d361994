// What to sample next, and when to stop. It is a pure function of its options and its readings.
//
// A round visits every active candidate once, in random order. After a round of first calls and the
// least warm-up, each makes a streak of calls on its own. From then on the samples are looked at
// now and then: candidates that need no more rest, and the bench ends when all do. A look that
// finds the time still falling makes the samples warm-up. Where only the fastest matters,
// candidates rest from the second round on, and only the winner makes a streak.
#pragma once

#include <optional>
#include <random>
#include <vector>

#include "core/bench/analysis.hpp"

namespace gpt::bench {

class Policy {
 public:
  // The options have been checked.
  Policy(const gpt_bench_options& options, const Instrument& instrument, size_t candidates);

  // Nothing once the bench is done.
  [[nodiscard]] std::optional<Order> order() const;
  // The answer to the current order.
  void record(const Reading& reading);

  [[nodiscard]] const gpt_bench_options& options() const noexcept { return options_; }
  [[nodiscard]] const Instrument& instrument() const noexcept { return instrument_; }
  [[nodiscard]] const std::vector<Series>& series() const noexcept { return series_; }
  [[nodiscard]] bool seeks_fastest() const noexcept {
    return options_.goal == GPT_GOAL_FASTEST && series_.size() > 1;
  }

 private:
  enum class Phase : uint8_t { first_calls, warming, streaks, sampling, done };

  // These give whether the visit is over.
  bool take(Series& series, const Reading& reading, double spent_ns);
  bool add_to_sample(Series& series, const Sample& reading);
  bool add_to_streak(Series& series, const Sample& reading, double spent_ns);
  void note_gate_trouble(Series& series, const Reading& reading);
  void note_heavy_calls(Series& series);
  void end_visit();

  void begin_round();
  void end_round();
  void end_warming_round();
  bool begin_streaks(std::vector<uint32_t> candidates);
  void end_streaks();
  void look();
  void end_unless_outliers_mislead(const std::vector<Finding>& findings);
  void look_for_verdicts(const std::vector<Finding>& findings, bool may_find_differences);
  void look_for_winner(const std::vector<Finding>& findings, bool may_end);
  bool outliers_changed_samples(const std::vector<Finding>& findings, const Finding* reference,
                                std::vector<bool>& needed);
  void rest_all_but(const std::vector<bool>& needed);
  void discard_as_warmup();
  void give_up_on_slow_candidates();
  bool batches_changed(const std::vector<Finding>& findings);
  int64_t random_part_of(double ns) {
    return static_cast<int64_t>(static_cast<double>(pauses_()) / 0x1p32 * ns);
  }

  [[nodiscard]] bool needs_lead_in(uint32_t candidate) const;
  [[nodiscard]] bool can_probe() const;
  [[nodiscard]] bool needs_probe(const Series& series) const;
  [[nodiscard]] double time_limit_ns() const;
  [[nodiscard]] bool out_of_time() const;
  [[nodiscard]] bool may_warm_up_more() const;
  [[nodiscard]] bool look_is_due() const;
  [[nodiscard]] bool has_all_samples() const noexcept {
    return options_.samples != 0 && kept_rounds_ >= options_.samples;
  }

  const gpt_bench_options options_;
  const Instrument instrument_;
  std::vector<Series> series_;
  // Its output is the same in every standard library, unlike std::shuffle's.
  std::mt19937 random_;
  // Apart, so that a seed gives one order however many readings a visit takes.
  std::mt19937 pauses_;

  Phase phase_ = Phase::first_calls;
  int64_t hold_ns_ = 0;
  int64_t pause_ns_ = 0;
  // The candidates still to visit in this round; the last is next.
  std::vector<uint32_t> waiting_;
  uint32_t latest_candidate_ = 0;
  // The readings of this visit so far, added up.
  Sample sum_;
  uint32_t summed_ = 0;
  // The latest round in which a candidate lost the gate.
  std::optional<uint32_t> gate_lost_in_;

  // Rounds since the first calls, and since samples were last discarded.
  uint32_t rounds_ = 0;
  uint32_t kept_rounds_ = 0;
  // 0 before the first look.
  uint32_t next_look_ = 0;
  uint32_t next_doubling_ = 0;

  double clock_ns_ = 0;
  double began_ns_ = 0;
  double kept_since_ns_ = 0;
  double visit_began_ns_ = 0;
  // Under the default time limit, streaks have an allowance of their own.
  double streaks_ns_ = 0;
  // The device's highest clock so far, and what that was when the kept samples began.
  double highest_mhz_ = 0;
  double kept_since_mhz_ = 0;
};

}  // namespace gpt::bench
