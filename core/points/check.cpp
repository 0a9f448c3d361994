#include "core/points/check.hpp"

#include <algorithm>
#include <cstdio>
#include <vector>

#include "core/points/points.hpp"
#include "core/points/timer.hpp"

namespace gpt {
namespace {

template <void (*Destroy)(uint64_t)>
struct Owned {
  explicit Owned(uint64_t handle) : id(handle) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  // Destroying throws only for a handle that is not live, and nobody else knows this one.
  ~Owned() { Destroy(id); }  // NOLINT(bugprone-exception-escape)
  const uint64_t id;
};

int64_t median(std::vector<int64_t> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

class Check {
 public:
  explicit Check(std::string_view device) : handle_(create_timer_on_own_stream(device)) {
    const gpt_timer_info info = timer_->info();
    copy_text(result_.backend, info.backend);
    copy_text(result_.device_name, info.device_name);
    copy_text(result_.method, info.method);
    result_.resolution_ns = info.resolution_ns;
    result_.timestamp_error_ns = -1;
    has_timestamps_ = (info.capabilities & GPT_CAN_TIMESTAMP) != 0;
  }

  gpt_check_result run() {
    measure_record_cost();
    measure_work();
    if (has_timestamps_) measure_alignment();
    judge();
    return result_;
  }

 private:
  void measure_record_cost() {
    constexpr int rounds = 15;
    constexpr int records = 32;
    std::vector<int64_t> round_ns;
    for (int round = 0; round < rounds; ++round) {
      const int64_t began_ns = os::now_ns();
      for (int record = 0; record < records; ++record) points::record(start_.id);
      round_ns.push_back(os::now_ns() - began_ns);
      points::wait(start_.id, -1);
    }
    result_.record_ns = static_cast<double>(median(round_ns)) / records;
  }

  // Other programs can only lengthen an interval, so the try with the least excess is the truest.
  void measure_work() {
    constexpr int least_tries = 5;
    const int64_t deadline_ns = os::now_ns() + 2'000'000'000;
    int64_t least_excess_ns = INT64_MAX;
    for (int tries = 0; tries < least_tries ||
                        (least_excess_ns > result_.tolerance_ns && os::now_ns() < deadline_ns);
         ++tries) {
      const int64_t before_ns = os::now_ns();
      const int64_t true_ns = timer_->device ? record_around_device_work() : record_around_spin();
      const int64_t measured_ns = points::elapsed_ns(start_.id, stop_.id);
      const int64_t host_ns = os::now_ns() - before_ns;
      const int64_t tolerance_ns = std::max<int64_t>(true_ns / 100, 20'000) +
                                   static_cast<int64_t>(2 * result_.resolution_ns) +
                                   (timer_->device ? timer_->device->traits().work_slack_ns : 0);

      // The truth comes from the device too, so a clock that runs fast needs the host to show it.
      if (measured_ns > host_ns + tolerance_ns) outran_host_ = true;
      if (measured_ns - true_ns >= least_excess_ns) continue;
      least_excess_ns = measured_ns - true_ns;
      result_.true_ns = true_ns;
      result_.measured_ns = measured_ns;
      result_.tolerance_ns = tolerance_ns;
    }
  }

  static constexpr int64_t work_ns = 5'000'000;

  // These two return the true length of the work.
  int64_t record_around_spin() {
    copy_text(result_.truth, "a spin on the OS clock");
    points::record(start_.id);
    const int64_t began_ns = os::now_ns();
    int64_t spun_ns = 0;
    while (spun_ns < work_ns) spun_ns = os::now_ns() - began_ns;
    points::record(stop_.id);
    return spun_ns;
  }

  int64_t record_around_device_work() {
    Device& device = *timer_->device;
    const bool self_timed = device.traits().work == backend::Work::self_timed;
    copy_text(result_.truth, self_timed ? "the command's own event" : "work of a set length");
    const MarkRef own_start(timer_->device);
    const MarkRef own_end(timer_->device);
    const auto submit = [&](int64_t ns) {
      device.submit_work(*timer_->stream, ns, self_timed ? &*own_start : nullptr,
                         self_timed ? &*own_end : nullptr);
    };

    // Keeps the device busy while the rest is queued. Unlike a gate, it cannot hang.
    submit(work_ns / 4);
    points::record(start_.id);
    submit(work_ns);
    points::record(stop_.id);
    return self_timed ? device.await_elapsed_ns(*own_start, *own_end) : work_ns;
  }

  void measure_alignment() {
    constexpr int tries = 15;
    std::vector<int64_t> bounds_ns;
    for (int attempt = 0; attempt < tries; ++attempt) {
      const int64_t before_ns = os::now_ns();
      points::record(start_.id);
      points::wait(start_.id, -1);
      const int64_t after_ns = os::now_ns();
      const std::optional<Timestamp> time = points::timestamp(start_.id);
      if (!time) continue;
      bounds_ns.push_back(time->error_ns);
      result_.timestamp_miss_ns =
          std::max({result_.timestamp_miss_ns, before_ns - (time->ns + time->error_ns),
                    (time->ns - time->error_ns) - after_ns});
    }
    if (!bounds_ns.empty()) result_.timestamp_error_ns = median(bounds_ns);
  }

  void judge() {
    const int64_t error_ns = result_.measured_ns - result_.true_ns;
    if (outran_host_) {
      copy_text(result_.failure,
                "an interval was longer than the host took to queue and wait for it");
    } else if (std::abs(error_ns) > result_.tolerance_ns) {
      std::snprintf(result_.failure, sizeof result_.failure, "the interval is %.1f us too %s",
                    static_cast<double>(std::abs(error_ns)) / 1e3,
                    error_ns < 0
                        ? "short"
                        : "long; if other programs use the device, try again without them");
    } else if (result_.timestamp_miss_ns > 0) {
      std::snprintf(result_.failure, sizeof result_.failure,
                    "a timestamp lies %.1f us outside its error bound",
                    static_cast<double>(result_.timestamp_miss_ns) / 1e3);
    } else {
      result_.passed = 1;
    }
  }

  const Owned<destroy_timer> handle_;
  const std::shared_ptr<Timer> timer_ = timers.get(handle_.id);
  const Owned<points::destroy> start_{points::create(handle_.id)};
  const Owned<points::destroy> stop_{points::create(handle_.id)};
  gpt_check_result result_{};
  bool has_timestamps_ = false;
  bool outran_host_ = false;
};

}  // namespace

gpt_check_result check_device(std::string_view device) { return Check(device).run(); }

gpt_check_result check_best_device() {
  std::vector<gpt_device_info> devices = list_devices();
  // The CPU timer comes first in the list, and is the last resort here.
  std::rotate(devices.begin(), devices.begin() + 1, devices.end());
  std::stable_partition(devices.begin(), devices.end(),
                        [](const gpt_device_info& entry) { return entry.is_gpu != 0; });
  for (const gpt_device_info& entry : devices) {
    if (entry.status != GPT_OK) continue;
    try {
      return check_device(entry.device);
    } catch (const Failure& failure) {
      // Any other failure of a listed device is what the user runs the check to hear about.
      if (failure.status() != GPT_ERROR_UNSUPPORTED) throw;
    }
  }
  fail(GPT_ERROR_INTERNAL, "the list of devices lacks the CPU timer");
}

}  // namespace gpt
