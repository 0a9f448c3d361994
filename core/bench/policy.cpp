#include "core/bench/policy.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/bench/batching.hpp"
#include "core/bench/heavy_calls.hpp"
#include "core/bench/options.hpp"
#include "core/bench/selection.hpp"

namespace gpt::bench {
namespace {

using Answer = HeavyCalls::Answer;

constexpr double ms = 1e6;
constexpr uint32_t most_probes = 10;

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
    if (series.active() && series.gated) {
      // Among many candidates, one has always just met a stall.
      const double host_ns = std::min(series.latest_host_ns, series.earlier_host_ns);
      slowest_ns = std::max(slowest_ns, host_ns * series.calls);
    }
  }
  return all.size() > 1 ? static_cast<int64_t>(std::min(1.25 * slowest_ns, longest_ns)) : 0;
}

// Noise only adds time, so a candidate is judged by its best sample.
bool is_too_slow(const Series& series, const gpt_bench_options& options) {
  return options.give_up_ns != 0 && series.fastest_ns > static_cast<double>(options.give_up_ns);
}

}  // namespace

Policy::Policy(const gpt_bench_options& options, const Instrument& instrument, size_t candidates)
    : options_(options),
      instrument_(instrument),
      series_(candidates),
      random_(has_seed(options) ? options.seed : static_cast<uint32_t>(instrument.seed)),
      pauses_(random_()) {
  for (Series& series : series_) {
    series.calls = std::max(options.batch, 1U);
    series.gated = instrument.asynchronous != 0 && instrument.lacks_gate == 0;
  }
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
  const bool probe = needs_probe(series);
  const bool held = series.gated && !probe && phase_ != Phase::streaks && !needs_lead_in(candidate);
  return Order{.candidate = candidate,
               .calls = series.calls,
               .gated = series.gated,
               .probe = probe || (phase_ == Phase::streaks && can_probe()),
               .gate_timeout_ns = timeout_ns,
               .hold_ns = held ? std::min(hold_ns_, timeout_ns / 4) : 0,
               .pause_ns = pause_ns_};
}

// In a loop of its own a call follows its like, and finds the caches as that one left them.
bool Policy::needs_lead_in(uint32_t candidate) const {
  // No cache takes a noticeable share of this to fill.
  constexpr double long_call_ns = 500 * ms;
  const Series& series = series_[candidate];
  return instrument_.cold == 0 && candidate != latest_candidate_ &&
         series.cheapest_ns < long_call_ns;
}

bool Policy::can_probe() const {
  return instrument_.asynchronous != 0 && instrument_.lacks_drain == 0;
}

bool Policy::needs_probe(const Series& series) const {
  if (!can_probe()) return false;
  // Such work is drained every time, or it would pile up and slow the rivals.
  if (series.has_unseen_work()) return true;
  return series.probes < most_probes && series.clear_probes < 2;
}

void Policy::record(const Reading& reading) {
  const uint32_t candidate = waiting_.back();
  Series& series = series_[candidate];
  const double spent_ns = reading.clock_ns - std::exchange(clock_ns_, reading.clock_ns);
  highest_mhz_ = std::max(highest_mhz_, reading.clock_mhz);
  // A regular loop could begin every reading at the same place in a step of a coarse clock.
  pause_ns_ = random_part_of(std::min(instrument_.resolution_ns, 0.1 * ms));

  if (phase_ == Phase::streaks && options_.time_limit_ns == 0) {
    began_ns_ += spent_ns;
    streaks_ns_ += spent_ns;
  }

  bool visit_is_over = true;
  if (reading.outcome >= outcome::failed) {
    series.state = Series::State::failed;
    series.samples.clear();
  } else if (phase_ == Phase::first_calls) {
    series.latest_host_ns = reading.host_ns;
    series.first_call_ns = std::max(reading.host_ns, reading.ns);
  } else {
    visit_is_over = take(series, reading, spent_ns);
  }
  series.cheapest_ns = std::min(series.cheapest_ns, spent_ns);
  latest_candidate_ = candidate;
  if (visit_is_over) end_visit();
}

bool Policy::take(Series& series, const Reading& reading, double spent_ns) {
  const Sample sample{rounds_,
                      reading.ns,
                      reading.empty_ns,
                      reading.host_ns,
                      static_cast<float>(reading.clock_mhz),
                      static_cast<float>(reading.power_watts),
                      static_cast<uint32_t>(std::clamp(reading.throttle, 0.0, 65535.0)),
                      reading.elsewhere >= elsewhere::work};
  const bool streaking = phase_ == Phase::streaks && !needs_lead_in(waiting_.back());
  if (series.gated && reading.outcome >= outcome::gate_refused) {
    // The wait for the watchdog is not the candidate's to pay for.
    if (phase_ != Phase::streaks || options_.time_limit_ns != 0) began_ns_ += spent_ns;
    visit_began_ns_ += spent_ns;
    // The call was made, and so keeps its place in any period.
    if (streaking) series.streak.push_back(sample);
    note_gate_trouble(series, reading);
    return false;
  }
  series.gate_just_opened = false;
  if (needs_probe(series)) {
    ++series.probes;
    series.clear_probes += reading.elsewhere <= elsewhere::nothing ? 1 : 0;
    series.busy_probes += reading.elsewhere >= elsewhere::work ? 1 : 0;
    // A suspicion is followed up at once, as the bench may be about to end.
    if (series.busy_probes > 0 && !series.has_unseen_work() && needs_probe(series)) return false;
  }
  if (reading.outcome >= outcome::bad_timestamp) {
    ++series.invalid_samples;
    if (phase_ == Phase::streaks) series.streak.clear();
    return true;
  }
  series.earlier_host_ns = std::exchange(series.latest_host_ns, reading.host_ns / series.calls);
  if (streaking) return add_to_streak(series, sample, spent_ns);
  if (!needs_lead_in(waiting_.back())) return add_to_sample(series, sample);
  // A rival can only have slowed it, unless the two share their data.
  if (series.readings == 1) {
    series.fastest_ns = std::min(series.fastest_ns, (sample.ns - sample.empty_ns) / series.calls);
  }
  return false;
}

// One opening may be a pause of the host, and costs only that reading.
void Policy::note_gate_trouble(Series& series, const Reading& reading) {
  sum_ = {};
  summed_ = 0;
  if (reading.outcome < outcome::gate_opened) {
    for (Series& each : series_) each.gated = false;
  } else if (std::exchange(series.gate_just_opened, true) || ++series.gate_openings == 3 ||
             gate_lost_in_) {
    series.gated = false;
    series.lost_gate = true;
  } else {
    return;
  }
  series.start_again();
  gate_lost_in_ = rounds_;
}

bool Policy::add_to_sample(Series& series, const Sample& reading) {
  const double share = 1.0 / series.readings;
  const Sample sum = sum_;
  sum_ = reading;
  sum_.ns = sum.ns + reading.ns * share;
  sum_.empty_ns = sum.empty_ns + reading.empty_ns * share;
  sum_.host_ns = sum.host_ns + reading.host_ns * share;
  sum_.throttle |= sum.throttle;
  if (++summed_ < series.readings) return false;
  series.samples.push_back(sum_);
  series.fastest_ns = std::min(series.fastest_ns, (sum_.ns - sum_.empty_ns) / series.calls);
  ++series.visits;
  return true;
}

bool Policy::add_to_streak(Series& series, const Sample& reading, double spent_ns) {
  series.streak.push_back(reading);
  const Answer leaves_work = leaves_work_periodically(series.streak);
  if (leaves_work == Answer::yes) {
    series.busy_probes = Series::convincing_probes;
    return true;
  }
  const HeavyCalls found =
      find_period(series.streak, instrument_.resolution_ns, options_.precision);
  if (found.answer == Answer::yes) {
    series.start_again();
    series.readings = found.readings;
    note_heavy_calls(series);
    series.period = uint64_t{found.readings} * series.calls;
  }
  if (found.answer == Answer::yes || (found.answer == Answer::no && leaves_work == Answer::no)) {
    return true;
  }
  // The heavy calls themselves may take the streak past its share of the time.
  if (series.streak.size() < streak_length) {
    return clock_ns_ - visit_began_ns_ - spent_ns > time_limit_ns() / 2;
  }
  pause_ns_ = random_part_of(std::min(series.cheapest_ns, 2 * ms));
  return out_of_time();
}

void Policy::note_heavy_calls(Series& series) {
  series.has_heavy_calls = true;
  // Others may have been given up for being far behind its light calls.
  for (Series& rival : series_) {
    if (rival.state == Series::State::gave_up && !is_too_slow(rival, options_)) {
      rival.state = Series::State::resting;
    }
  }
}

void Policy::end_visit() {
  waiting_.pop_back();
  sum_ = {};
  summed_ = 0;
  visit_began_ns_ = clock_ns_;
  // With many candidates, the slowest go without a streak.
  if (phase_ == Phase::streaks && (!may_warm_up_more() || streaks_ns_ > 2 * time_limit_ns())) {
    waiting_.clear();
  }
  if (!waiting_.empty()) return;
  if (phase_ == Phase::streaks) {
    end_streaks();
  } else {
    end_round();
  }
  if (phase_ != Phase::streaks && phase_ != Phase::done) begin_round();
}

void Policy::begin_round() {
  // The last that was active may have failed.
  if (std::ranges::none_of(series_, &Series::active)) {
    rest_all_but(std::vector(series_.size(), true));
  }
  hold_ns_ = common_hold_ns(series_);
  for (uint32_t index = 0; index < series_.size(); ++index) {
    if (!series_[index].active()) continue;
    waiting_.push_back(index);
    std::swap(waiting_.back(), waiting_[random_() % waiting_.size()]);
  }
  if (waiting_.empty()) phase_ = Phase::done;
}

void Policy::end_round() {
  if (phase_ == Phase::first_calls) {
    phase_ = Phase::warming;
    began_ns_ = clock_ns_;
    return discard_as_warmup();
  }
  const bool lost_a_gate = gate_lost_in_ == rounds_;
  ++rounds_;
  ++kept_rounds_;
  if (rounds_ >= 2 && std::has_single_bit(rounds_)) give_up_on_slow_candidates();
  if (out_of_time()) {
    phase_ = Phase::done;
  } else if (phase_ == Phase::warming) {
    end_warming_round();
  } else if (lost_a_gate) {
    phase_ = Phase::warming;
    next_look_ = 0;
    discard_as_warmup();
  } else if (look_is_due()) {
    look();
  } else if (seeks_fastest() && next_look_ == 0 && kept_rounds_ < samples_for_99_percent) {
    look_for_winner(findings_of(series_, instrument_), false);
  }
}

void Policy::end_warming_round() {
  const bool changed = batches_changed(findings_of(series_, instrument_));
  const bool warm = !changed && clock_ns_ - began_ns_ >= static_cast<double>(options_.warmup_ns);
  // Work so slow that one round used half the time cannot spare that round.
  if (changed || may_warm_up_more() || options_.samples != 0) discard_as_warmup();
  if (!warm) return;
  phase_ = Phase::sampling;
  if (seeks_fastest()) return;
  std::vector<uint32_t> all(series_.size());
  for (uint32_t index = 0; index < all.size(); ++index) all[index] = index;
  if (may_warm_up_more()) begin_streaks(std::move(all));
}

// False if none of them needs one, or has the time.
bool Policy::begin_streaks(std::vector<uint32_t> candidates) {
  std::erase_if(candidates, [&](uint32_t index) {
    Series& series = series_[index];
    return std::exchange(series.had_streak, true) || !series.in_play() || series.saw_nothing ||
           series.has_unseen_work() || series.cheapest_ns * streak_length > time_limit_ns() / 4;
  });
  if (candidates.empty()) return false;
  std::ranges::stable_sort(candidates, std::greater(),
                           [&](uint32_t index) { return series_[index].fastest_ns; });
  waiting_ = std::move(candidates);
  phase_ = Phase::streaks;
  return true;
}

void Policy::end_streaks() {
  phase_ = Phase::sampling;
  Series& series = series_[latest_candidate_];
  if (seeks_fastest()) {
    // A winner with a period has lost its samples, and needs new ones to be judged by.
    if (series.samples.empty()) {
      next_look_ = 0;
      discard_as_warmup();
    } else if (has_all_samples()) {
      end_unless_outliers_mislead(findings_of(series_, instrument_));
    } else {
      look_for_winner(findings_of(series_, instrument_), true);
    }
  } else if (series_.size() == 1 && options_.samples == 0 && series.gate_openings == 0 &&
             series.active() && series.samples.empty() && series.streak.size() == streak_length) {
    // With no rival, the samples would be just such readings.
    series.samples.swap(series.streak);
    for (Sample& sample : series.samples) sample.round = rounds_++;
    kept_rounds_ = streak_length;
    if (look_is_due()) look();
  } else {
    discard_as_warmup();
  }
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
  // Among many candidates, some seem to fall by chance.
  size_t active = 0;
  size_t falling = 0;
  for (const Finding& finding : findings) {
    if (!finding.series->active()) continue;
    ++active;
    falling += finding.is_still_falling(options_.precision, series_.size() > 1) ? 1 : 0;
  }
  const bool clock_rose = highest_mhz_ > kept_since_mhz_ * 1.002;
  if (may_warm_up_more() && (clock_rose || (falling > 0 && 4 * falling >= active))) {
    // A longer run next, so that a slower fall shows too.
    if (!clock_rose) next_look_ = 2 * kept_rounds_;
    return discard_as_warmup();
  }
  if (has_all_samples()) {
    const Finding* winner = seeks_fastest() ? winner_of(findings) : nullptr;
    if (winner && begin_streaks({static_cast<uint32_t>(winner - findings.data())})) return;
    end_unless_outliers_mislead(findings);
  } else if (seeks_fastest()) {
    look_for_winner(findings, options_.samples == 0);
  } else if (options_.samples == 0) {
    look_for_verdicts(findings, doubled);
  }
}

void Policy::end_unless_outliers_mislead(const std::vector<Finding>& findings) {
  const Finding* reference = seeks_fastest() ? winner_of(findings) : first_measured(findings);
  std::vector<bool> doubted(findings.size());
  if (!outliers_changed_samples(findings, reference, doubted)) phase_ = Phase::done;
}

void Policy::look_for_verdicts(const std::vector<Finding>& findings, bool may_find_differences) {
  std::vector<bool> needed = lacking_verdicts(findings, options_, may_find_differences);
  if (outliers_changed_samples(findings, first_measured(findings), needed)) return;
  rest_all_but(needed);
  if (std::ranges::none_of(series_, &Series::active)) phase_ = Phase::done;
}

void Policy::look_for_winner(const std::vector<Finding>& findings, bool may_end) {
  const Finding* winner = winner_of(findings);
  if (!winner) {
    if (may_end) look_for_verdicts(findings, true);
    return;
  }
  std::vector<bool> needed = contenders(findings, *winner, options_.tolerance);
  const auto index = static_cast<uint32_t>(winner - findings.data());
  const bool unopposed = std::ranges::count(needed, true) == 0;
  // A short period can keep a verdict open, so a long contest does not wait for its end.
  if (may_end && (unopposed || kept_rounds_ >= streak_length) && begin_streaks({index})) return;
  // With a set number of samples too, while there are rounds left for a rival that was outrun.
  if ((may_end || next_look_ != 0) && outliers_changed_samples(findings, winner, needed)) return;
  if (may_end && std::ranges::count(needed, true) == 0 &&
      winner->times_ns.size() >= samples_for_99_percent) {
    phase_ = Phase::done;
  }
  needed[index] = true;
  rest_all_but(needed);
}

// Those whose outliers may be their own are added to `needed`, with the rival that can show it.
bool Policy::outliers_changed_samples(const std::vector<Finding>& findings,
                                      const Finding* reference, std::vector<bool>& needed) {
  if (!reference) return false;
  // Each with the rival that its outliers are weighed against.
  std::vector<std::pair<const Finding*, const Finding*>> trials{
      {reference, closest_behind(findings, *reference, options_.tolerance)}};
  if (!seeks_fastest()) {
    for (const Finding& finding : findings) {
      if (&finding != reference) trials.emplace_back(&finding, reference);
    }
    if (const Finding* leader = leader_of(findings); leader && leader != reference) {
      trials.emplace_back(leader, closest_behind(findings, *leader, options_.tolerance));
    }
  }
  std::vector<std::pair<size_t, uint32_t>> proven;
  for (const auto& [finding, rival] : trials) {
    if (!rival || !finding->series->in_play()) continue;
    const size_t ours = finding - findings.data();
    const size_t theirs = rival - findings.data();
    const HeavyCalls found = find_own_outliers(*finding, *rival, options_.tolerance);
    if (found.answer == Answer::yes) {
      note_heavy_calls(series_[ours]);
      // A mean has the machine's stalls in it, so the rival's samples must be means too.
      proven.insert(proven.end(), {{ours, found.readings}, {theirs, found.readings}});
    }
    if (found.answer == Answer::maybe) needed[ours] = needed[theirs] = true;
  }
  if (proven.empty()) return false;
  for (const auto& [index, readings] : proven) {
    if (series_[index].readings > 1) continue;
    series_[index].start_again();
    series_[index].state = Series::State::active;
    series_[index].readings = readings;
  }
  next_look_ = 0;
  discard_as_warmup();
  return true;
}

void Policy::rest_all_but(const std::vector<bool>& needed) {
  for (size_t index = 0; index < series_.size(); ++index) {
    Series& series = series_[index];
    if (!series.in_play()) continue;
    series.state = needed[index] ? Series::State::active : Series::State::resting;
  }
}

void Policy::discard_as_warmup() {
  // A verdict needs pairs, but one that was outrun has lost whatever the winner does next.
  if (!seeks_fastest()) rest_all_but(std::vector(series_.size(), true));
  for (Series& series : series_) {
    if (series.active()) series.discard_samples();
  }
  kept_rounds_ = 0;
  kept_since_ns_ = clock_ns_;
  kept_since_mhz_ = highest_mhz_;
  next_doubling_ = 0;
}

void Policy::give_up_on_slow_candidates() {
  if (options_.give_up_ns == 0 && options_.give_up_ratio == 0) return;
  const std::vector<Finding> findings = findings_of(series_, instrument_);
  const Finding* leader = options_.give_up_ratio != 0 ? leader_of(findings) : nullptr;
  const Finding* baseline = first_measured(findings);
  for (Series& series : series_) {
    if (!series.active() || series.samples.empty()) continue;
    const bool far_behind = leader && &series != baseline->series &&
                            series.fastest_ns > options_.give_up_ratio * leader->time.high;
    if (is_too_slow(series, options_) || far_behind) series.state = Series::State::gave_up;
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
  if (has_all_samples()) return true;
  if (next_look_ != 0) return kept_rounds_ >= next_look_;

  // A handful of samples from one moment agree too easily. So the first look waits for a stretch
  // of time, and for a fair number of samples unless they are slow to come.
  constexpr uint32_t fair_number = 16;
  const size_t fewest = series_.size() == 1 ? samples_for_95_percent : samples_for_99_percent;
  const double sampled_ns = clock_ns_ - kept_since_ns_;
  return kept_rounds_ >= fewest && sampled_ns >= (kept_rounds_ >= fair_number ? 10 * ms : 35 * ms);
}

}  // namespace gpt::bench
