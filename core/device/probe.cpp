// Every test here compares stamps with each other or with host reads around them, never with an
// expected duration. So a busy device makes the probe slow, but cannot make it fail.
#include "core/device/probe.hpp"

#include <chrono>
#include <string>
#include <thread>

#include "core/device/device.hpp"
#include "core/device/stamps.hpp"

namespace gpt {
namespace {

double in_us(int64_t ns) { return static_cast<double>(ns) / 1e3; }

class Probe {
 public:
  explicit Probe(Device& device) : device_(device), stream_(BoundStream::create(device)) {}

  // Both throw GPT_ERROR_BAD_TIMESTAMP with what was wrong.
  void require_marks_around_work() {
    constexpr int64_t shortest_work_ns = 200'000;
    constexpr int64_t longest_work_ns = 128 * shortest_work_ns;
    // A mark that is stamped too early shows only if the work was still running when it was placed.
    for (int64_t work_ns = shortest_work_ns; work_ns <= longest_work_ns; work_ns *= 2) {
      device_.place(*start_, *stream_);
      device_.submit_work(*stream_, work_ns, &*own_start_, &*own_end_);
      device_.place(*stop_, *stream_);
      const bool was_running = !device_.poll(*own_end_);

      const int64_t own_ns = elapsed_ns(own_start_, own_end_);
      const int64_t tolerance_ns = tolerance_at(own_end_);
      if (own_ns < 0) {
        fail(GPT_ERROR_BAD_TIMESTAMP, "a command ends %.3f us before it starts", in_us(-own_ns));
      }
      if (const int64_t lead_ns = elapsed_ns(start_, own_start_); lead_ns < -tolerance_ns) {
        fail(GPT_ERROR_BAD_TIMESTAMP, "a mark is stamped %.3f us after the work behind it starts",
             in_us(-lead_ns));
      }
      if (const int64_t lag_ns = elapsed_ns(own_end_, stop_); lag_ns < -tolerance_ns) {
        fail(GPT_ERROR_BAD_TIMESTAMP, "a mark is stamped %.3f us before the work ahead of it ends",
             in_us(-lag_ns));
      }
      if (was_running && own_ns > 4 * tolerance_ns) return;
    }
  }

  void require_host_rate() {
    constexpr int tries = 4;
    // Another try, with a longer pause, follows only if the host's bounds were too loose to tell.
    auto pause = std::chrono::milliseconds(1);
    for (int attempt = 0; attempt < tries; ++attempt, pause *= 3) {
      const Timestamp first = place_and_wait(start_);
      // AMD's markers take the time of the command before them, however long ago that ended.
      device_.submit_work(*stream_, 1, &*own_start_, &*own_end_);
      std::this_thread::sleep_for(pause);
      const Timestamp second = place_and_wait(stop_);

      const int64_t host_ns = second.ns - first.ns;
      const int64_t doubt_ns = first.error_ns + second.error_ns;
      const int64_t device_ns = elapsed_ns(start_, stop_);
      if (std::abs(device_ns - host_ns) > doubt_ns + host_ns / 100 + tolerance_at(stop_)) {
        fail(GPT_ERROR_BAD_TIMESTAMP, "%.3f us by the host clock read as %.3f us", in_us(host_ns),
             in_us(device_ns));
      }
      if (doubt_ns < host_ns / 20) return;
    }
  }

 private:
  Timestamp place_and_wait(const MarkRef& mark) {
    const int64_t before_ns = os::now_ns();
    device_.place(*mark, *stream_);
    device_.wait(*mark, -1);
    return Timestamp::between(before_ns, os::now_ns());
  }

  int64_t elapsed_ns(const MarkRef& from, const MarkRef& to) {
    device_.wait(*to, -1);
    device_.wait(*from, -1);
    return device_.rough_elapsed_ns(*from, *to).value();
  }

  [[nodiscard]] int64_t tolerance_at(const MarkRef& mark) const {
    return static_cast<int64_t>(2 * step_ns(device_.traits(), *mark));
  }

  Device& device_;
  const BoundStream stream_;
  const MarkRef start_{device_.shared_from_this()};
  const MarkRef stop_{device_.shared_from_this()};
  const MarkRef own_start_{device_.shared_from_this()};
  const MarkRef own_end_{device_.shared_from_this()};
};

}  // namespace

uint32_t choose_method(Device& device) {
  Probe probe(device);
  std::string findings;
  for (uint32_t method = 0; method < device.traits().method_count; ++method) {
    try {
      check(device.module().use_method(method));
      // In this order, since with a made-up clock the work would grow to its limit.
      probe.require_host_rate();
      probe.require_marks_around_work();
      return method;
    } catch (const Failure& failure) {
      if (failure.status() != GPT_ERROR_BAD_TIMESTAMP &&
          failure.status() != GPT_ERROR_UNSUPPORTED) {
        throw;
      }
      const std::string_view what = failure.what();
      findings.append(findings.empty() ? "" : "; ").append(device.module().method_name(method));
      // Each message is a cause and a cure, and only the cause applies here.
      findings.append(": ").append(what.substr(0, what.find(';')));
    }
  }
  fail(GPT_ERROR_UNRELIABLE_DEVICE,
       "the driver of %s reports false timestamps (%s); update the driver or use another device, "
       "or finish the queue and time it with the \"cpu\" timer",
       device.traits().name, findings.c_str());
}

}  // namespace gpt
