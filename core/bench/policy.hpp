// What to sample next, and when to stop. It is a pure function of its options and its readings.
//
// A round samples every candidate once, in random order. After a round of first calls and the
// least warm-up, the samples are looked at now and then, and the bench ends if they give the
// answer. A look that finds the time still falling makes them all warm-up.
#pragma once

#include <optional>
#include <random>
#include <vector>

#include "core/bench/evidence.hpp"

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
  [[nodiscard]] bool gated() const noexcept { return gated_; }

 private:
  enum class Phase : uint8_t { first_calls, warming, sampling, done };

  void begin_round();
  void end_round();
  void end_warming_round();
  void look();
  void begin_afresh();
  void discard_as_warmup();
  void give_up_on_slow_candidates();
  bool batches_changed(const std::vector<Finding>& findings);

  [[nodiscard]] double time_limit_ns() const;
  [[nodiscard]] bool out_of_time() const;
  [[nodiscard]] bool may_warm_up_more() const;
  [[nodiscard]] bool look_is_due() const;
  [[nodiscard]] bool answer_is_known(const std::vector<Finding>& findings,
                                     bool may_find_differences) const;

  const gpt_bench_options options_;
  const Instrument instrument_;
  std::vector<Series> series_;
  // Its output is the same in every standard library, unlike std::shuffle's.
  std::mt19937 random_;

  Phase phase_ = Phase::first_calls;
  bool gated_;
  int64_t hold_ns_ = 0;
  // The candidates still to run in this round; the last is next.
  std::vector<uint32_t> waiting_;
  // Rounds since the first calls or the loss of the gate, and since samples were last discarded.
  uint32_t rounds_ = 0;
  uint32_t kept_rounds_ = 0;
  // 0 before the first look.
  uint32_t next_look_ = 0;
  uint32_t next_doubling_ = 0;

  double clock_ns_ = 0;
  double began_ns_ = 0;
  double kept_since_ns_ = 0;
};

}  // namespace gpt::bench
