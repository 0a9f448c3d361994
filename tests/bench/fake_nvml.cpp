// Stands in for NVML, on its real header, with one board whose readings the test sets.
#include <nvml.h>

#include <chrono>
#include <cstdio>
#include <string_view>

#include "tests/bench/fake_nvml.hpp"

namespace {

int board;
int slice;

template <class Value>
nvmlReturn_t answer(nvmlDevice_t device, Value* out, double value) {
  if (device != reinterpret_cast<nvmlDevice_t>(&board)) return NVML_ERROR_INVALID_ARGUMENT;
  if (fake_board.unsupported) return NVML_ERROR_NOT_SUPPORTED;
  *out = static_cast<Value>(value);
  return NVML_SUCCESS;
}

}  // namespace

FakeBoard fake_board;

nvmlReturn_t nvmlInit_v2() { return NVML_SUCCESS; }

nvmlReturn_t nvmlSystemGetDriverVersion(char* version, unsigned length) {
  std::snprintf(version, length, "575.51.03");
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* device) {
  if (std::string_view(uuid) != fake_board.uuid) return NVML_ERROR_NOT_FOUND;
  *device = reinterpret_cast<nvmlDevice_t>(*uuid == 'M' ? &slice : &board);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetDeviceHandleFromMigDeviceHandle(nvmlDevice_t, nvmlDevice_t* device) {
  *device = reinterpret_cast<nvmlDevice_t>(&board);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned* clock) {
  return answer(device, clock, type == NVML_CLOCK_SM ? 1410 : 1);
}

nvmlReturn_t nvmlDeviceGetMaxClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned* clock) {
  return answer(device, clock, type == NVML_CLOCK_MEM ? 1215 : 1);
}

nvmlReturn_t nvmlDeviceGetMemoryBusWidth(nvmlDevice_t device, unsigned* busWidth) {
  return answer(device, busWidth, 5120);
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned* power) {
  return answer(device, power, 250'000);
}

// 250 W, counted in steps of 100 ms.
nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device, unsigned long long* energy) {
  const auto steps =
      std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(100);
  return answer(device, energy, 25'000 * static_cast<double>(steps));
}

nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device,
                                                       unsigned long long* clocksThrottleReasons) {
  const auto hot = nvmlClocksEventReasonSwPowerCap | nvmlClocksThrottleReasonHwSlowdown |
                   nvmlClocksThrottleReasonHwThermalSlowdown;
  return answer(device, clocksThrottleReasons, fake_board.hot ? hot : nvmlClocksEventReasonGpuIdle);
}
