#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "core/base/shared_table.hpp"
#include "core/device/device.hpp"

namespace gpt {

struct DevicePoint;

// A device and its default stream.
struct Timer {
  static constexpr Kind kind = Kind::timer;
  static constexpr const char* noun = "timer";

  // Null for the CPU timer.
  std::shared_ptr<Device> device;
  BoundStream stream;

  // The timer's device points, so that destroying it can take their marks back.
  SpinLock points_lock;
  DevicePoint* first_point = nullptr;
  bool destroyed = false;

  // Whether GPUTIMER_REGIONS lets regions run at all, and whether they do.
  bool regions_allowed = true;
  std::atomic<bool> regions_enabled{true};

  [[nodiscard]] gpt_timer_info info() const;
};

inline constinit SharedTable<Timer> timers;

// It has no handle until it is added to `timers`.
std::shared_ptr<Timer> make_timer(std::string_view device, void* stream);
// For the library's own work. Throws GPT_ERROR_UNSUPPORTED where it can queue none.
uint64_t create_timer_on_own_stream(std::string_view device);
void destroy_timer(uint64_t id);

// As gpt_device_count lists them.
std::vector<gpt_device_info> list_devices();

// Throws unless `stream` is null, as it must be wherever the CPU timer is given one.
void require_no_stream_on_cpu(const void* stream);

}  // namespace gpt
