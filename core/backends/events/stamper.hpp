// The ring of one context, and the kernels that write to it.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstring>
#include <mutex>
#include <thread>

#include "core/backends/events/vendor.hpp"

namespace gpt::backend::events {

static_assert(offsetof(StampRing, words) == 0x200000 && StampRing::places == 0x40000,
              "stamp.ptx and stamp.hip have these numbers");

// All calls need the context current, and the thread's capture mode relaxed. Nothing here is ever
// freed: a graph may run for as long as the context lives, and all of it goes with the context.
template <class Context>
class Stamper {
 public:
  explicit Stamper(Context& context) noexcept : context_(context) {}

  Result open(StampRing** out) noexcept {
    if (!is_open_.load(std::memory_order_acquire)) {
      const std::lock_guard guard(open_mutex_);
      if (!is_open_) GPT_TRY(prepare());
      is_open_ = true;
    }
    *out = &shared().ring;
    return ok;
  }

  // These two need it open.

  Result stamp(void* stream, uint64_t tag) noexcept {
    void* arguments[] = {&counters_, &shared_on_device_, &tag};
    return context_.launch(stamp_kernel_, stream, arguments);
  }

  Result read_clock(StampClock* out) noexcept {
    const std::unique_lock guard(clock_mutex_, std::try_to_lock);
    if (!guard) return not_ready;
    out->step_ns = clock_.step_ns;
    // A reading that is still queued shows a busy device.
    GPT_TRY(context_.query(clock_read_));
    GPT_TRY(take_reading(Clock::now() + std::chrono::microseconds(200)));
    *out = clock_;
    return ok;
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Shared {
    StampRing ring;
    uint64_t now;
    uint64_t step;
  };

  Shared& shared() noexcept { return *static_cast<Shared*>(shared_); }

  // After a failure, the next try keeps what this one made.
  Result prepare() noexcept {
    constexpr size_t counter_bytes = sizeof(StampRing::counts);
    GPT_TRY(context_.load_stamp_kernels(&stamp_kernel_, &clock_kernel_));
    if (!counters_) GPT_TRY(context_.allocate(counter_bytes, &counters_));
    if (!shared_) GPT_TRY(context_.allocate_shared(sizeof(Shared), &shared_, &shared_on_device_));
    if (!clock_stream_) GPT_TRY(context_.create_stream(-1, &clock_stream_));
    if (!clock_read_) GPT_TRY(context_.create_event(&clock_read_));
    std::memset(shared_, 0, sizeof(StampRing));
    GPT_TRY(context_.fill(clock_stream_, counters_, counter_bytes));
    return require_true_rate();
  }

  // The clock's rate is only the runtime's word, and a wrong one would scale every time.
  Result require_true_rate() noexcept {
    constexpr auto never = Clock::time_point::max();
    // The first launch loads the kernel, and its bracket would be too wide to show anything.
    GPT_TRY(take_reading(never));
    const auto began = Clock::now();
    GPT_TRY(take_reading(never));
    const uint64_t first = clock_.ticks;
    const auto paused = Clock::now();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    const auto resumed = Clock::now();
    GPT_TRY(take_reading(never));
    const std::chrono::duration<double, std::nano> least = resumed - paused;
    const std::chrono::duration<double, std::nano> most = Clock::now() - began;
    const auto ns = static_cast<double>(clock_.ticks - first);
    const double slack_ns = ns / 100 + 2 * clock_.step_ns;
    if (ns >= least.count() - slack_ns && ns <= most.count() + slack_ns) return ok;
    return error(GPT_ERROR_BAD_TIMESTAMP,
                 "the device's clock ran %.3g ms while the host's ran between %.3g and %.3g, so "
                 "replays cannot be timed; time the graph's launch instead",
                 ns / 1e6, least.count() / 1e6, most.count() / 1e6);
  }

  // Another program can make the clock's step finer while it runs, so it is measured each time.
  Result take_reading(Clock::time_point deadline) noexcept {
    uint64_t out = shared_on_device_ + offsetof(Shared, now);
    void* arguments[] = {&out};
    GPT_TRY(context_.launch(clock_kernel_, clock_stream_, arguments));
    GPT_TRY(context_.record(clock_read_, clock_stream_));
    for (bool is_late = false;; is_late = Clock::now() > deadline) {
      const Result result = context_.query(clock_read_);
      if (result.status == GPT_OK) break;
      if (result.status != GPT_NOT_READY || is_late) return result;
    }
    clock_ = {shared().now, static_cast<double>(shared().step)};
    return ok;
  }

  Context& context_;
  std::atomic<bool> is_open_{false};
  std::mutex open_mutex_;
  void* stamp_kernel_ = nullptr;
  void* clock_kernel_ = nullptr;
  uint64_t counters_ = 0;
  void* shared_ = nullptr;
  uint64_t shared_on_device_ = 0;

  std::mutex clock_mutex_;
  void* clock_stream_ = nullptr;
  void* clock_read_ = nullptr;
  StampClock clock_;
};

}  // namespace gpt::backend::events
