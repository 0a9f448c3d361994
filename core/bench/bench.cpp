#include "core/bench/bench.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/bench/options.hpp"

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
      .cold = cold ? 1.0 : 0.0,
      .seed = static_cast<double>(created_ns_ % INT32_MAX)};
  const uint64_t bytes = cold ? flush_bytes(timer_info_) : 0;
  sampler_ = on_device ? make_device_sampler(std::move(timer), bytes) : make_cpu_sampler(bytes);
}

void Bench::add(std::string_view name, double bytes, double flops) {
  require(State::adding, "gpt_bench_add");
  require_amount(bytes, "bytes");
  require_amount(flops, "flops");
  if (candidates_.size() == most_candidates) {
    fail(GPT_ERROR_LIMIT, "a bench takes %u candidates; compare them in groups", most_candidates);
  }
  Candidate candidate{std::string(name), bytes, flops, {}};
  if (candidates_.size() == candidates_.capacity()) candidates_.reserve(2 * candidates_.size() + 2);
  if (!names_.insert(candidate.name).second) {
    fail(GPT_ERROR_INVALID_ARGUMENT, "two candidates are named \"%.200s\"; give each its own name",
         candidate.name.c_str());
  }
  candidates_.push_back(std::move(candidate));
}

gpt_bench_step Bench::next() {
  gpt_bench_step step{};
  if (state_ == State::done) return step;
  require_timer();
  if (state_ == State::sharing) {
    hand_to_policy();
  } else if (state_ != State::shared) {
    gather();
    if (options_.collective != 0) {
      step.action = GPT_BENCH_REDUCE;
      step.values = message_.data();
      step.value_count = static_cast<uint32_t>(message_.size());
      return step;
    }
    hand_to_policy();
  }

  if (const std::optional<Order> order = policy_->order()) {
    order_ = *order;
    state_ = State::ordered;
    step.action = GPT_BENCH_RUN;
    step.candidate = order_.candidate;
    step.calls = order_.calls;
  } else {
    results_.emplace(*policy_, candidates_, timer_info_);
    sampler_.reset();
    state_ = State::done;
  }
  return step;
}

void Bench::gather() {
  if (state_ == State::adding) {
    if (candidates_.empty()) {
      fail(GPT_ERROR_INVALID_ARGUMENT, "the bench has no candidates; add at least one");
    }
    message_ = std::bit_cast<decltype(message_)>(instrument_);
  } else {
    Reading reading{.outcome = outcome::failed};
    if (state_ != State::failed) {
      require(State::stopped, "gpt_bench_next");
      sampler_->wait(-1);
      reading = sampler_->read();
    }
    reading.clock_ns = static_cast<double>(os::now_ns() - created_ns_);
    message_ = std::bit_cast<decltype(message_)>(reading);
  }
  state_ = State::sharing;
}

void Bench::hand_to_policy() {
  if (!std::ranges::all_of(message_, [](double value) { return std::isfinite(value); })) {
    fail(GPT_ERROR_INVALID_ARGUMENT,
         "a reduced value is not a finite number; give the maximum of each over the ranks");
  }
  if (policy_) {
    policy_->record(std::bit_cast<Reading>(message_));
  } else {
    policy_.emplace(options_, std::bit_cast<Instrument>(message_), candidates_.size());
  }
  state_ = State::shared;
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
  run_or_abandon([&] { sampler_->start(order_); });
}

void Bench::stop() {
  require(State::started, "gpt_bench_stop");
  run_or_abandon([&] { sampler_->stop(); });
  state_ = State::stopped;
}

bool Bench::wait(int64_t timeout_ns) {
  return state_ != State::stopped || sampler_->wait(timeout_ns);
}

void Bench::fail_candidate(std::string_view reason) {
  if (state_ != State::ordered && state_ != State::started && state_ != State::stopped) {
    fail_out_of_order("gpt_bench_fail");
  }
  sampler_->abandon();
  state_ = State::failed;
  candidates_[order_.candidate].error = reason.empty() ? "no reason was given" : reason;
}

const gpt_bench_result& Bench::result(size_t candidate) const {
  require(State::done, "gpt_bench_get_result");
  if (candidate >= candidates_.size()) {
    fail(GPT_ERROR_INVALID_ARGUMENT, "there is no candidate %zu; pass a number below %zu",
         candidate, candidates_.size());
  }
  return results_->all()[candidate];
}

void Bench::require(State state, const char* call) const {
  if (state_ != state) fail_out_of_order(call);
}

void Bench::fail_out_of_order(const char* call) const {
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

}  // namespace gpt::bench
