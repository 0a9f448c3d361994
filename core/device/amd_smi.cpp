// AMD SMI's structs grow from release to release. Only fields that have kept their place since
// ROCm 6 are read, and each struct has room to spare.
#include <cstddef>
#include <cstdio>

#include "core/device/sensors.hpp"

namespace gpt {
namespace {

using Processor = void*;

constexpr uint64_t init_gpus = 2;
constexpr int graphics_clock = 0;

struct ClockInfo {
  uint32_t mhz;
  uint32_t rest[63];
};

// In these, a value that the device lacks has all its bits set.
struct Metrics {
  uint16_t before_power[11];
  uint16_t average_watts;
  uint64_t before_throttlers[11];
  uint64_t throttlers;
  uint16_t current_watts;
  uint64_t rest[4096];
};
static_assert(offsetof(Metrics, throttlers) == 112);

uint32_t reasons_of(uint64_t throttlers) {
  if (throttlers == UINT64_MAX) return 0;
  constexpr uint64_t power_and_current = 0xFF'00FF;
  // Without bit 36, the hot spot's, which some Radeons set even when idle.
  constexpr uint64_t temperature = 0xFFEFULL << 32;
  return ((throttlers & power_and_current) != 0 ? throttle::power_cap : 0) |
         ((throttlers & temperature) != 0 ? throttle::thermal : 0);
}

class AmdSmi final : public Sensors {
 public:
  AmdSmi(void* library, Processor processor) : library_(library), processor_(processor) {}

  SensorReading read() noexcept override {
    SensorReading reading;
    if (ClockInfo clock{}; clock_(processor_, graphics_clock, &clock) && clock.mhz < UINT16_MAX) {
      reading.clock_mhz = clock.mhz;
    }
    if (get_metrics_(processor_, &metrics_)) {
      for (const uint16_t watts : {metrics_.average_watts, metrics_.current_watts}) {
        if (watts != 0 && watts != UINT16_MAX) reading.power_watts = watts;
      }
      reading.throttle = reasons_of(metrics_.throttlers);
    }
    uint64_t count = 0;
    uint64_t stamp = 0;
    float microjoules = 0;
    if (energy_(processor_, &count, &microjoules, &stamp) && count != UINT64_MAX) {
      reading.joules = static_cast<double>(count) * microjoules / 1e6;
    }
    return reading;
  }

 private:
  void* const library_;
  const Processor processor_;
  Metrics metrics_{};
  const OptionalCall<Processor, int, ClockInfo*> clock_{library_, "amdsmi_get_clock_info"};
  const OptionalCall<Processor, Metrics*> get_metrics_{library_, "amdsmi_get_gpu_metrics_info"};
  const OptionalCall<Processor, uint64_t*, float*, uint64_t*> energy_{library_,
                                                                      "amdsmi_get_energy_count"};
};

}  // namespace

std::unique_ptr<Sensors> open_amd_smi(int32_t hip_ordinal) {
  // From the process's own symbols: to load HIP by name might bring in a second copy.
  const OptionalCall<char*, int, int> bus_id(nullptr, "hipDeviceGetPCIBusId");
  char address[32] = "";
  unsigned domain = 0;
  unsigned bus = 0;
  unsigned device = 0;
  unsigned function = 0;
  if (!bus_id(address, sizeof address - 1, hip_ordinal) ||
      std::sscanf(address, "%x:%x:%x.%x", &domain, &bus, &device, &function) != 4) {
    return nullptr;
  }
  std::string reason;
  void* const library = os::load_library("libamd_smi.so", reason);
  const uint64_t bdf = uint64_t{domain} << 16 | bus << 8 | device << 3 | function;
  Processor processor = nullptr;
  if (!library || !OptionalCall<uint64_t>(library, "amdsmi_init")(init_gpus) ||
      !OptionalCall<uint64_t, Processor*>(library, "amdsmi_get_processor_handle_from_bdf")(
          bdf, &processor)) {
    return nullptr;
  }
  return std::make_unique<AmdSmi>(library, processor);
}

}  // namespace gpt
