// A GPU's clock, power and energy, from its vendor's management library. That is loaded at run time
// and never needed. Its few types are written out in nvml.cpp and amd_smi.cpp, so a build needs no
// header either.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "core/platform/os.hpp"
#include "gputimer.h"

namespace gpt {

namespace throttle {
inline constexpr uint32_t power_cap = 1;
inline constexpr uint32_t thermal = 2;
inline constexpr uint32_t power_brake = 4;
inline constexpr uint32_t hardware = 8;
}  // namespace throttle

// With commas between.
inline std::string throttle_names(uint32_t reasons) {
  constexpr const char* names[] = {"power cap", "temperature", "power brake", "hardware slowdown"};
  std::string text;
  for (const char* name : names) {
    if ((reasons & 1) != 0) text.append(text.empty() ? "" : ", ").append(name);
    reasons >>= 1;
  }
  return text;
}

// What the device does not tell is 0.
struct SensorReading {
  double clock_mhz = 0;
  double power_watts = 0;
  // Since some moment in the past.
  double joules = 0;
  uint32_t throttle = 0;
};

class Sensors {
 public:
  virtual ~Sensors() = default;
  virtual SensorReading read() noexcept = 0;

  double peak_bytes_per_second = 0;
  // Empty unless the library says more than the runtime does.
  std::string driver;
};

// These give null if there is no library, or it does not know the device.
std::unique_ptr<Sensors> open_nvml(int32_t cuda_ordinal);
std::unique_ptr<Sensors> open_amd_smi(int32_t hip_ordinal);

inline std::unique_ptr<Sensors> open_sensors(const gpt_timer_info& timer) {
  const std::string_view backend = timer.backend;
  if (backend == "cuda") return open_nvml(timer.ordinal);
  return backend == "hip" ? open_amd_smi(timer.ordinal) : nullptr;
}

// A function whose status is 0 for success. A call gives false if it fails, or is missing.
template <class... Arguments>
class OptionalCall {
 public:
  OptionalCall(void* library, const char* name) noexcept
      : function_(reinterpret_cast<int (*)(Arguments...)>(os::find_symbol(library, name))) {}
  bool operator()(Arguments... arguments) const noexcept {
    return function_ && function_(arguments...) == 0;
  }

 private:
  int (*function_)(Arguments...);
};

}  // namespace gpt
