#include "core/bench/policy.hpp"

#include <algorithm>
#include <bit>

#include "core/bench/batching.hpp"
#include "core/bench/options.hpp"

namespace gpt::bench {
namespace {

constexpr double ms = 1e6;

int64_t default_gate_timeout_ns(const Series& series) {
  // Longer than a busy machine keeps a thread waiting, and short enough to pay once.
  const double queueing_ns = series.latest_host_ns * series.calls;
  return static_cast<int64_t>(std::min(200 * ms + 2 * queueing_ns, 500 * ms));
}

// A device that has been idle for longer starts more slowly, and not within the empty pair alone.
// So rivals all wait behind the gate for as long as the slowest of them takes to queue.
int64_t common_hold_ns(const std::vector<Series>& all) {
  // Past this every device is asleep already.
  constexpr double longest_ns = 2 * ms;
  double slowest_ns = 0;
  for (const Series& series : all) {
    if (series.active()) slowest_ns = std::max(slowest_ns, series.latest_host_ns * series.calls);
  }
  return all.size() > 1 ? static_cast<int64_t>(std::min(1.25 * slowest_ns, longest_ns)) : 0;
}

}  // namespace

Policy::Policy(const gpt_bench_options& options, const Instrument& instrument, size_t candidates)
    : options_(options),
      instrument_(instrument),
      series_(candidates),
      random_(options.seed != 0 ? options.seed : static_cast<uint32_t>(instrument.seed)),
      gated_(instrument.asynchronous != 0 && instrument.lacks_gate == 0) {
  for (Series& series : series_) series.calls = std::max(options.batch, 1U);
  for (auto index = static_cast<uint32_t>(candidates); index > 0; --index) {
    waiting_.push_back(index - 1);
  }
}

std::optional<Order> Policy::order() const {
  if (phase_ == Phase::done) return std::nullopt;
  const uint32_t candidate = waiting_.back();
  if (phase_ == Phase::first_calls) return Order{.candidate = candidate, .first_call = true};
  const Series& series = series_[candidate];
  const int64_t timeout_ns =
      options_.gate_timeout_ns != 0 ? options_.gate_timeout_ns : default_gate_timeout_ns(series);
  return Order{.candidate = candidate,
               .calls = series.calls,
               .gated = gated_,
               .gate_timeout_ns = timeout_ns,
               .hold_ns = gated_ ? std::min(hold_ns_, timeout_ns / 4) : 0};
}

void Policy::record(const Reading& reading) {
  Series& series = series_[waiting_.back()];
  clock_ns_ = reading.clock_ns;
  if (reading.outcome >= outcome::failed) {
    series.state = Series::State::failed;
    series.samples.clear();
  } else if (phase_ == Phase::first_calls) {
    series.latest_host_ns = reading.host_ns;
  } else if (gated_ && reading.outcome >= outcome::gate_refused) {
    // Gated and ungated samples cannot be compared, so every candidate loses the gate.
    series.opened_gate = reading.outcome >= outcome::gate_opened;
    gated_ = false;
    begin_afresh();
    return begin_round();
  } else if (reading.outcome >= outcome::bad_timestamp) {
    ++series.invalid_samples;
  } else {
    series.samples.push_back({rounds_, reading.ns, reading.empty_ns, reading.host_ns});
    series.fastest_ns = std::min(series.fastest_ns, (reading.ns - reading.empty_ns) / series.calls);
    series.latest_host_ns = reading.host_ns / series.calls;
  }
  waiting_.pop_back();
  if (!waiting_.empty()) return;
  end_round();
  begin_round();
}

void Policy::begin_round() {
  hold_ns_ = common_hold_ns(series_);
  waiting_.clear();
  for (uint32_t index = 0; index < series_.size(); ++index) {
    if (!series_[index].active()) continue;
    waiting_.push_back(index);
    std::swap(waiting_.back(), waiting_[random_() % waiting_.size()]);
  }
  if (waiting_.empty()) phase_ = Phase::done;
}

void Policy::end_round() {
  if (phase_ == Phase::first_calls) return begin_afresh();
  ++rounds_;
  ++kept_rounds_;
  if (rounds_ >= 2 && std::has_single_bit(rounds_)) give_up_on_slow_candidates();
  if (out_of_time()) {
    phase_ = Phase::done;
  } else if (phase_ == Phase::warming) {
    end_warming_round();
  } else if (look_is_due()) {
    look();
  }
}

void Policy::end_warming_round() {
  const bool changed = batches_changed(findings_of(series_, instrument_));
  if (!changed && clock_ns_ - began_ns_ >= static_cast<double>(options_.warmup_ns)) {
    phase_ = Phase::sampling;
  }
  // Work so slow that one round used half the time cannot spare that round.
  if (changed || may_warm_up_more() || options_.samples != 0) discard_as_warmup();
}

void Policy::look() {
  const std::vector<Finding> findings = findings_of(series_, instrument_);
  // Each look for a difference is another chance to find a false one, so those are the rarer.
  const bool doubled = kept_rounds_ >= next_doubling_;
  if (doubled) next_doubling_ = 2 * kept_rounds_;
  next_look_ = std::min(kept_rounds_ + (kept_rounds_ + 3) / 4, next_doubling_);
  if (batches_changed(findings)) {
    phase_ = Phase::warming;
    next_look_ = 0;
    return discard_as_warmup();
  }
  const auto is_falling = [&](const Finding& finding) {
    return finding.series->active() &&
           finding.is_still_falling(options_.precision, series_.size() > 1);
  };
  if (may_warm_up_more() && std::ranges::any_of(findings, is_falling)) {
    // A longer run next, so that a slower fall shows too.
    next_look_ = 2 * kept_rounds_;
    return discard_as_warmup();
  }
  if (options_.samples != 0 ? kept_rounds_ >= options_.samples
                            : answer_is_known(findings, doubled)) {
    phase_ = Phase::done;
  }
}

void Policy::begin_afresh() {
  for (Series& series : series_) {
    if (series.state == Series::State::gave_up) series.state = Series::State::active;
    series.fastest_ns = Series().fastest_ns;
  }
  discard_as_warmup();
  phase_ = Phase::warming;
  rounds_ = 0;
  next_look_ = 0;
  began_ns_ = clock_ns_;
}

void Policy::discard_as_warmup() {
  for (Series& series : series_) {
    if (!series.active()) continue;
    series.warmup_samples += static_cast<uint32_t>(series.samples.size());
    series.samples.clear();
  }
  kept_rounds_ = 0;
  kept_since_ns_ = clock_ns_;
  next_doubling_ = 0;
}

void Policy::give_up_on_slow_candidates() {
  if (options_.give_up_ns == 0 && options_.give_up_ratio == 0) return;
  const std::vector<Finding> findings = findings_of(series_, instrument_);
  const Finding* leader = options_.give_up_ratio != 0 ? leader_of(findings) : nullptr;
  for (Series& series : series_) {
    if (!series.active() || series.samples.empty()) continue;
    // Noise only adds time, so a candidate is judged by its best sample.
    const bool too_slow =
        options_.give_up_ns != 0 && series.fastest_ns > static_cast<double>(options_.give_up_ns);
    const bool far_behind = leader && &series != series_.data() &&
                            series.fastest_ns > options_.give_up_ratio * leader->time.high;
    if (too_slow || far_behind) series.state = Series::State::gave_up;
  }
}

bool Policy::batches_changed(const std::vector<Finding>& findings) {
  // All but the first call of a batch would find the cache warm.
  return options_.batch == 0 && instrument_.cold == 0 && may_warm_up_more() &&
         resize_batches(series_, findings, instrument_);
}

double Policy::time_limit_ns() const {
  if (options_.time_limit_ns != 0) return static_cast<double>(options_.time_limit_ns);
  // A time that has not converged is still a time, but an undecided comparison is no answer.
  if (series_.size() == 1) return 1000 * ms;
  return 3000 * ms + 100 * ms * static_cast<double>(series_.size() - 2);
}

bool Policy::out_of_time() const {
  if (kept_rounds_ >= most_samples) return true;
  const double spent_ns = clock_ns_ - began_ns_ - static_cast<double>(options_.warmup_ns);
  if (options_.time_limit_ns != 0) return spent_ns >= time_limit_ns();
  if (options_.samples != 0) return false;
  return spent_ns >= time_limit_ns() * (kept_rounds_ < samples_for_99_percent ? 10 : 1);
}

bool Policy::may_warm_up_more() const {
  return clock_ns_ - began_ns_ < static_cast<double>(options_.warmup_ns) + time_limit_ns() / 2;
}

bool Policy::look_is_due() const {
  if (options_.samples != 0 && kept_rounds_ >= options_.samples) return true;
  if (next_look_ != 0) return kept_rounds_ >= next_look_;

  // A handful of samples from one moment agree too easily. So the first look waits for a stretch
  // of time, and for a fair number of samples unless they are slow to come.
  constexpr uint32_t fair_number = 16;
  const size_t fewest = series_.size() == 1 ? samples_for_95_percent : samples_for_99_percent;
  const double sampled_ns = clock_ns_ - kept_since_ns_;
  return kept_rounds_ >= fewest && sampled_ns >= (kept_rounds_ >= fair_number ? 10 * ms : 35 * ms);
}

bool Policy::answer_is_known(const std::vector<Finding>& findings,
                             bool may_find_differences) const {
  const Finding& baseline = findings.front();
  const Finding* leader = leader_of(findings);
  const auto settled_against = [&](const Finding* rival, const Finding& finding) {
    if (!rival || rival == &finding) return true;
    const Comparison comparison = compare(*rival, finding, options_.tolerance);
    return may_find_differences ? comparison.settled : comparison.verdict == GPT_VERDICT_SAME;
  };
  const bool compared = is_comparison(findings);
  return std::ranges::all_of(findings, [&](const Finding& finding) {
    if (!finding.series->active()) return true;
    if (!compared) return finding.is_precise(options_.precision);
    return settled_against(&baseline, finding) && settled_against(leader, finding);
  });
}

}  // namespace gpt::bench
