#include "core/device/clock_trial.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/device/device.hpp"

namespace gpt {
namespace {

constexpr size_t gaps_wanted = 18;

// The time from one anchor to the next, by the device and by the host.
struct Gap {
  double device_ns;
  double host_ns;
  double doubt_ns;
};

std::optional<Timestamp> place_and_await(Device& device, Mark& mark) {
  constexpr int64_t patience_ns = 20'000'000;
  const int64_t before_ns = os::now_ns();
  device.place_anchor(mark);
  if (!device.wait(mark, patience_ns)) return std::nullopt;
  return Timestamp::between(before_ns, os::now_ns());
}

// The pauses grow from 0.3 to 300 us, so that the gaps have no common measure but the clock's own.
std::vector<Gap> take_gaps(Device& device) {
  std::vector<Gap> gaps;
  MarkRef earlier(device.shared_from_this());
  MarkRef later(device.shared_from_this());
  std::optional<Timestamp> from = place_and_await(device, *earlier);
  for (int64_t pause_ns = 300; from && gaps.size() < gaps_wanted; pause_ns += pause_ns / 2) {
    for (const int64_t until_ns = os::now_ns() + pause_ns; os::now_ns() < until_ns;) continue;
    const std::optional<Timestamp> to = place_and_await(device, *later);
    if (!to) break;
    gaps.push_back({static_cast<double>(device.await_elapsed_ns(*earlier, *later)),
                    static_cast<double>(to->ns - from->ns),
                    static_cast<double>(to->error_ns + from->error_ns)});
    from = to;
    std::swap(earlier, later);
  }
  return gaps;
}

// Gives the step, as refined by the longer gaps, if every gap is close to a multiple of it. On a
// finer clock each has one chance in four of that.
std::optional<double> fit(double step_ns, const std::vector<double>& ascending_ns) {
  for (const double ns : ascending_ns) {
    const double steps = std::round(ns / step_ns);
    if (std::abs(ns - steps * step_ns) > step_ns / 8) return std::nullopt;
    step_ns = ns / steps;
  }
  return step_ns;
}

double step_of(const std::vector<Gap>& gaps, double stated_ns) {
  std::vector<double> ascending_ns;
  for (const Gap& gap : gaps) {
    if (gap.device_ns > 0) ascending_ns.push_back(gap.device_ns);
  }
  if (gaps.size() < gaps_wanted || ascending_ns.size() < 2) return stated_ns;
  std::ranges::sort(ascending_ns);
  // Slow calls, or a busy machine's time slices, make gaps that are all alike. The pauses vary too
  // little to tell those from a longer step than this.
  constexpr double longest_step_ns = 50'000;
  for (int parts = static_cast<int>(std::ceil(ascending_ns[0] / longest_step_ns));
       ascending_ns[0] / parts > stated_ns; ++parts) {
    if (const std::optional<double> step_ns = fit(ascending_ns[0] / parts, ascending_ns))
      return std::max(std::round(*step_ns), stated_ns);
  }
  return stated_ns;
}

void require_truth(const std::vector<Gap>& gaps, double step_ns, const char* name) {
  const auto is_false = [&](const Gap& gap) {
    // Drivers that give the host's time correct their conversion by microseconds now and then.
    const double slack_ns = 5'000 + step_ns + gap.host_ns / 100;
    return std::abs(gap.device_ns - gap.host_ns) > gap.doubt_ns + slack_ns;
  };
  // One stray stamp spoils two gaps, and is no reason to refuse a device.
  if (std::ranges::count_if(gaps, is_false) <= 2) return;
  const Gap& example = *std::ranges::find_if(gaps, is_false);
  fail(GPT_ERROR_UNRELIABLE_DEVICE,
       "the events of %s have false times (%.1f us by the host clock read as %.1f us), as happens "
       "under confidential computing; synchronize, and time the work with the \"cpu\" timer",
       name, example.host_ns / 1e3, example.device_ns / 1e3);
}

}  // namespace

double measure_clock_step(Device& device) {
  const std::vector<Gap> gaps = take_gaps(device);
  const double step_ns = step_of(gaps, device.traits().resolution_ns);
  require_truth(gaps, step_ns, device.traits().name);
  return step_ns;
}

}  // namespace gpt
