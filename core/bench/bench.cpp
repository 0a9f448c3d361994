#include "core/bench/bench.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/bench/options.hpp"
#include "core/bench/origin.hpp"
#include "core/bench/saved.hpp"

namespace gpt::bench {
namespace {

bool is_cold(gpt_cache cache, const gpt_timer_info& info, bool on_device) {
  const bool can_flush = !on_device || (info.capabilities & GPT_CAN_FLUSH_CACHE) != 0;
  if (cache == GPT_CACHE_COLD && !can_flush) {
    fail(GPT_ERROR_UNSUPPORTED, "the cache of %s cannot be flushed; ask for a warm cache",
         info.device_name);
  }
  return cache == GPT_CACHE_DEFAULT ? on_device && can_flush : cache == GPT_CACHE_COLD;
}

}  // namespace

Bench::Bench(uint64_t timer_id, const gpt_bench_options& options)
    : timer_id_(timer_id), options_(checked(options)), timer_info_(timers.get(timer_id)->info()) {
  std::shared_ptr<Timer> timer = timers.get(timer_id);
  const bool on_device = timer->device != nullptr;
  if (on_device && (timer_info_.capabilities & GPT_CAN_SUBMIT) == 0) {
    fail(GPT_ERROR_UNSUPPORTED,
         "there is no bench on %s, where the library never submits work; record points or regions "
         "around the work instead",
         timer_info_.backend);
  }
  const bool cold = is_cold(options_.cache, timer_info_, on_device);
  if (cold && options_.batch > 1) {
    fail(GPT_ERROR_INVALID_ARGUMENT,
         "only the first call of a batch would find the cache cold; ask for a warm cache, or leave "
         "`batch` out");
  }
  instrument_ = {
      .resolution_ns = std::max(timer_info_.resolution_ns, 1.0),
      .asynchronous = on_device ? 1.0 : 0.0,
      .lacks_gate = on_device && (timer_info_.capabilities & GPT_CAN_GATE) == 0 ? 1. : 0.,
      .lacks_drain = on_device && !timer->device->traits().can_drain ? 1.0 : 0.0,
      .cold = cold ? 1.0 : 0.0,
      .seed = static_cast<double>(created_ns_ % INT32_MAX)};
  const uint64_t bytes = cold ? flush_bytes(timer_info_) : 0;
  if (on_device) sensors_ = open_sensors(timer_info_);
  sampler_ = on_device ? make_device_sampler(std::move(timer), bytes) : make_cpu_sampler(bytes);
}

void Bench::add(const gpt_bench_candidate& given) {
  require(State::adding, "gpt_bench_add");
  require_amount(given.bytes, "bytes");
  require_amount(given.flops, "flops");
  if (candidates_.size() == most_candidates) {
    fail(GPT_ERROR_LIMIT, "a bench takes %u candidates; compare them in groups", most_candidates);
  }
  Candidate candidate{given.name, given.bytes, given.flops, given.has_check != 0, {}};
  if (candidates_.size() == candidates_.capacity()) candidates_.reserve(2 * candidates_.size() + 2);
  if (!names_.insert(candidate.name).second) {
    fail(GPT_ERROR_INVALID_ARGUMENT, "two candidates are named \"%.200s\"; give each its own name",
         candidate.name.c_str());
  }
  candidates_.push_back(std::move(candidate));
  if (given.has_setup != 0 && options_.batch == 0) options_.batch = 1;
}

// Work that fails on the device is the fault of its candidate, unlike any other error.
template <class Step>
bool Bench::survives(Step step) {
  try {
    step();
    return true;
  } catch (const Failure& failure) {
    if (failure.status() != GPT_ERROR_WORK_FAILED || options_.on_error != GPT_ON_ERROR_RECORD)
      throw;
    fail_candidate(failure.what());
    return false;
  }
}

gpt_bench_step Bench::next() {
  gpt_bench_step step{};
  if (state_ == State::done) return step;
  require_timer();
  if (state_ == State::sharing) {
    hand_to_policy();
  } else if (state_ != State::shared) {
    if (!gather()) {
      step.action = GPT_BENCH_CHECK;
      step.candidate = order_.candidate;
      return step;
    }
    if (options_.collective != 0) {
      step.action = GPT_BENCH_REDUCE;
      step.values = message_.data();
      step.value_count = static_cast<uint32_t>(message_.size());
      return step;
    }
    hand_to_policy();
  }

  const std::optional<Order> order = policy_->order();
  if (!order) {
    finish();
    return step;
  }
  sampler_->prepare(*order);
  for (const int64_t began_ns = os::now_ns(); os::now_ns() - began_ns < order->pause_ns;) continue;
  if (order_.first_call || order->candidate != order_.candidate) meter_.restart();
  order_ = *order;
  state_ = State::ordered;
  step.action = GPT_BENCH_RUN;
  step.candidate = order_.candidate;
  step.calls = order_.calls;
  return step;
}

// Fills the message, or gives false if the caller must first check the candidate's output.
bool Bench::gather() {
  if (state_ == State::adding) {
    if (candidates_.empty()) {
      fail(GPT_ERROR_INVALID_ARGUMENT, "the bench has no candidates; add at least one");
    }
    static_assert(sizeof instrument_ <= sizeof message_);
    std::memcpy(message_.data(), &instrument_, sizeof instrument_);
  } else {
    Reading reading{.outcome = outcome::failed};
    if (state_ != State::failed) {
      if (state_ != State::checking) require(State::stopped, "gpt_bench_next");
      survives([&] {
        sampler_->wait(-1);
        reading = sampler_->read();
      });
    }
    if (state_ == State::stopped && order_.first_call && candidates_[order_.candidate].has_check) {
      state_ = State::checking;
      return false;
    }
    reading.clock_ns = static_cast<double>(os::now_ns() - created_ns_);
    if (sensors_) read_sensors(reading);
    message_ = std::bit_cast<decltype(message_)>(reading);
  }
  state_ = State::sharing;
  return true;
}

void Bench::read_sensors(Reading& reading) {
  // A read can take most of a millisecond, during which the device idles.
  if (reading.clock_ns >= next_sensing_ns_ && timers.get(timer_id_)->device->usable()) {
    sensed_ = sensors_->read();
    const auto now_ns = static_cast<double>(os::now_ns() - created_ns_);
    next_sensing_ns_ = now_ns + std::max(2e6, 20 * (now_ns - reading.clock_ns));
  }
  reading.clock_mhz = sensed_.clock_mhz;
  reading.power_watts = sensed_.power_watts;
  reading.throttle = sensed_.throttle;
  const double busy_ns = order_.gated && reading.outcome == outcome::good ? reading.ns : 0;
  if (const auto joules = meter_.add(reading.clock_ns, order_.calls, busy_ns, sensed_.joules)) {
    candidates_[order_.candidate].energy_joules = *joules;
  }
}

void Bench::hand_to_policy() {
  if (!std::ranges::all_of(message_, [](double value) { return std::isfinite(value); })) {
    fail(GPT_ERROR_INVALID_ARGUMENT,
         "a reduced value is not a finite number; give the maximum of each over the ranks");
  }
  // The policy cannot take a reading twice, or half of one.
  state_ = State::broken;
  if (policy_) {
    policy_->record(std::bit_cast<Reading>(message_));
  } else {
    std::memcpy(static_cast<void*>(&instrument_), message_.data(), sizeof instrument_);
    policy_.emplace(options_, instrument_, candidates_.size());
  }
  state_ = State::shared;
}

void Bench::finish() {
  Origin origin(timer_info_);
  if (sensors_ && !sensors_->driver.empty()) origin.driver += ", driver " + sensors_->driver;
  gpt_bench_result common = blank_result();
  common.backend = timer_info_.backend;
  common.device = timer_info_.device_name;
  common.method = timer_info_.method;
  common.date = origin.date.c_str();
  common.host = origin.host.c_str();
  common.driver = origin.driver.c_str();
  common.commit = origin.commit.c_str();
  common.process = origin.process.c_str();
  common.serial = origin.serial;
  if (sensors_ && sensors_->peak_bytes_per_second > 0) {
    common.peak_bytes_per_second = sensors_->peak_bytes_per_second;
  }
  results_ = results_of(*policy_, candidates_, common);
  sampler_.reset();
  policy_.reset();
  state_ = State::done;
  save_if_asked(results_->all());
}

// A failed start or stop leaves the stream free, and the sample to be taken again.
template <class Step>
void Bench::run_or_abandon(Step step) {
  try {
    // The timer's stream may be borrowed, and gone with it.
    require_timer();
    step();
  } catch (...) {
    sampler_->abandon();
    state_ = State::ordered;
    throw;
  }
}

void Bench::start() {
  require(State::ordered, "gpt_bench_start");
  state_ = State::started;
  survives([&] { run_or_abandon([&] { sampler_->start(order_); }); });
}

void Bench::stop() {
  if (failed_at_start()) return;
  require(State::started, "gpt_bench_stop");
  if (survives([&] { run_or_abandon([&] { sampler_->stop(); }); })) state_ = State::stopped;
}

bool Bench::wait(int64_t timeout_ns) {
  bool ended = true;
  if (state_ == State::stopped) survives([&] { ended = sampler_->wait(timeout_ns); });
  return ended;
}

void Bench::fail_candidate(std::string_view reason) {
  if (failed_at_start()) return;
  if (state_ != State::ordered && state_ != State::started && state_ != State::stopped &&
      state_ != State::checking) {
    fail_out_of_order("gpt_bench_fail");
  }
  sampler_->abandon();
  state_ = State::failed;
  candidates_[order_.candidate].error = reason.empty() ? "no reason was given" : reason;
}

ResultList Bench::results() const {
  require(State::done, "gpt_bench_get_result");
  return results_->all();
}

void Bench::require(State state, const char* call) const {
  if (state_ != state) fail_out_of_order(call);
}

void Bench::fail_out_of_order(const char* call) const {
  if (state_ == State::broken) {
    fail(GPT_ERROR_INVALID_STATE, "the bench ran out of memory earlier; destroy it");
  }
  const char* expected = "gpt_bench_next";
  if (state_ == State::ordered) expected = "gpt_bench_start or gpt_bench_fail";
  if (state_ == State::started) expected = "gpt_bench_stop or gpt_bench_fail";
  if (state_ == State::done) expected = "gpt_bench_get_result, as the bench is done";
  fail(GPT_ERROR_INVALID_STATE, "%s is out of order; call %s", call, expected);
}

void Bench::require_timer() const {
  if (timer_entry_.id.load(std::memory_order_relaxed) == timer_id_) return;
  fail(GPT_ERROR_STALE_HANDLE,
       "the bench's timer has been destroyed; keep it until the bench is done");
}

Bench& BenchHandle::running() {
  if (bench_) return *bench_;
  fail(GPT_ERROR_INVALID_STATE, "this bench was loaded, and cannot run; call gpt_bench_get_result");
}

const gpt_bench_result& BenchHandle::result(size_t index) const {
  const ResultList results = bench_ ? bench_->results() : loaded_.all();
  if (index >= results.size()) {
    fail(GPT_ERROR_INVALID_ARGUMENT, "there is no candidate %zu; pass a number below %zu", index,
         results.size());
  }
  return results[index];
}

}  // namespace gpt::bench
