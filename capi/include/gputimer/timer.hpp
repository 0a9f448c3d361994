// Timers and devices. Include <gputimer.hpp>, not this file.
#ifndef GPUTIMER_TIMER_HPP
#define GPUTIMER_TIMER_HPP

#include "points.hpp"
#include "regions.hpp"
#include "report.hpp"

namespace gputimer {

// A device and its default stream. Any thread may use it.
class Timer : public detail::Owner<gpt_timer> {
 public:
  using Owner::Owner;

  // `device` decides what `stream` is: see gpt_timer_create.
  explicit Timer(const std::string& device, void* stream = nullptr) {
    detail::must(gpt_timer_create(device.c_str(), stream, &handle_));
  }

  [[nodiscard]] gpt_timer_info info() const {
    auto found = detail::sized<gpt_timer_info>();
    detail::must(gpt_timer_get_info(handle_, &found));
    return found;
  }

  // A new point, behind the work queued so far.
  [[nodiscard]] Point record() const {
    Point point(handle_);
    point.record();
    return point;
  }

  // The device time of what `work` queues. Waits for it.
  template <class Function>
  [[nodiscard]] std::chrono::nanoseconds time(Function&& work) const {
    return Stopwatch(handle_).time(std::forward<Function>(work));
  }

  Region region(std::string_view name) const { return {handle_, name}; }
  Region region(std::string_view name, const RegionOptions& options) const {
    return {handle_, name, options};
  }

  // Switches regions on or off. Points always work.
  void set_enabled(bool on) const { detail::must(gpt_timer_set_enabled(handle_, on ? 1 : 0)); }
  [[nodiscard]] bool enabled() const {
    int32_t on = 0;
    detail::must(gpt_timer_get_enabled(handle_, &on));
    return on != 0;
  }

  [[nodiscard]] Report report(const ReportOptions& options = {}) const {
    return gputimer::report(handle_, options);
  }

  // Regions that end during a step also count towards that step's own report.
  void begin_step(int64_t number) const { detail::must(gpt_step_begin(handle_, number)); }
  void end_step() const { detail::must(gpt_step_end(handle_)); }

  // The oldest step, once the device has finished it. Never waits.
  [[nodiscard]] std::optional<Report> collect_step() const {
    gpt_report step{};
    if (!detail::must(gpt_step_collect(handle_, &step))) return std::nullopt;
    return Report(step);
  }

  // Says that a Vulkan command buffer, or with null every one, will not be submitted.
  void discard(void* command_buffer) const {
    detail::must(gpt_vulkan_discard(handle_, command_buffer));
  }
};

// Every device, and every backend that has none. This starts every installed driver.
[[nodiscard]] inline std::vector<gpt_device_info> devices() {
  size_t count = 0;
  detail::must(gpt_device_count(&count));
  std::vector<gpt_device_info> all(count, detail::sized<gpt_device_info>());
  for (size_t index = 0; index < count; ++index) detail::must(gpt_device_get(index, &all[index]));
  return all;
}

// Times work of known length on a device, or on the best one, and compares the two.
[[nodiscard]] inline gpt_check_result check(const char* device = nullptr) {
  auto result = detail::sized<gpt_check_result>();
  detail::must(gpt_check(device, &result));
  return result;
}

}  // namespace gputimer

#endif
