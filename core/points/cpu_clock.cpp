#include "core/points/cpu_clock.hpp"

#include <cmath>
#include <mutex>
#include <string_view>

#include "core/base/failure.hpp"

namespace gpt {
namespace {

bool counter_is_wanted_and_sound() {
  const char* setting = os::environment("GPUTIMER_CPU_CLOCK");
  const std::string_view choice = setting ? setting : "";
  if (choice == "os") return false;
  if (!choice.empty() && choice != "auto") {
    fail(GPT_ERROR_INVALID_ARGUMENT, "GPUTIMER_CPU_CLOCK is \"%.40s\"; set it to auto or os",
         setting);
  }
  return counter::has_constant_rate() && os::kernel_trusts_counter();
}

}  // namespace

void CpuClock::start() {
  if (started_.load(std::memory_order_acquire)) return;
  const std::lock_guard guard(lock_);
  if (started_.load(std::memory_order_relaxed)) return;
  uses_counter_ = counter_is_wanted_and_sound();
  if (uses_counter_) {
    suspended_at_origin_ns_ = os::suspended_ns();
    origin_ = previous_ = latest_ = take_anchor();
  } else {
    for (auto& length : tick_ns_) length = 1;
  }
  started_.store(true, std::memory_order_release);
}

// The tightest of several brackets, since an interrupt may fall inside any one of them.
CpuClock::Anchor CpuClock::take_anchor() noexcept {
  constexpr int tries = 6;
  Anchor best{0, {0, INT64_MAX}};
  for (int attempt = 0; attempt < tries; ++attempt) {
    const int64_t before = os::now_ns();
    const uint64_t ticks = counter::read();
    const Timestamp host = Timestamp::between(before, os::now_ns());
    if (host.error_ns < best.host.error_ns) best = {ticks, host};
  }
  return best;
}

double CpuClock::measure_era(unsigned era) noexcept {
  constexpr int64_t shortest_span_ns = 4'000;
  constexpr int64_t span_after_suspend_ns = 2'000'000;
  constexpr int64_t shortest_suspend_ns = 1'000'000;

  // The counter and the OS clock disagree about a suspend, so no span may contain one.
  const bool slept = std::abs(os::suspended_ns() - suspended_at_origin_ns_) > shortest_suspend_ns;
  const Anchor from = slept ? take_anchor() : origin_;
  const int64_t span_ns = slept ? span_after_suspend_ns : shortest_span_ns;
  Anchor to = take_anchor();
  while (to.host.ns - from.host.ns < span_ns || to.ticks == from.ticks) to = take_anchor();

  const double measured =
      static_cast<double>(to.host.ns - from.host.ns) / static_cast<double>(to.ticks - from.ticks);
  double first = 0;
  return tick_ns_[era].compare_exchange_strong(first, measured) ? measured : first;
}

Timestamp CpuClock::timestamp(uint64_t ticks) noexcept {
  if (!uses_counter_) {
    return {static_cast<int64_t>(ticks),
            static_cast<int64_t>(std::ceil(os::clock_resolution_ns()))};
  }
  const std::lock_guard guard(lock_);
  const auto from = [&](const Anchor& anchor) {
    return anchor.host.shifted(elapsed_ns(anchor.ticks, ticks));
  };
  Timestamp best = from(latest_);
  if (best.ns - latest_.host.ns > anchor_lifetime_ns || ticks < origin_.ticks) {
    previous_ = latest_;
    latest_ = take_anchor();
    best = from(latest_);
  }
  if (ticks < latest_.ticks) {
    if (const Timestamp older = from(previous_); older.error_ns < best.error_ns) best = older;
  }
  // An early era's rate is off by two brackets over a span that may be half of the offset.
  best.error_ns += 4 * origin_.host.error_ns + static_cast<int64_t>(std::ceil(tick_ns(ticks)));
  return best;
}

gpt_timer_info CpuClock::info() {
  gpt_timer_info info{};
  copy_text(info.backend, "cpu");
  copy_text(info.device_name, os::processor_name());
  copy_text(info.method, uses_counter_ ? counter::name : os::clock_name());
  info.ordinal = -1;
  info.capabilities = GPT_CAN_TIMESTAMP;
  info.resolution_ns = uses_counter_ ? std::max(1.0, tick_ns(read())) : os::clock_resolution_ns();
  info.cache_bytes = os::last_level_cache_bytes();
  return info;
}

}  // namespace gpt
