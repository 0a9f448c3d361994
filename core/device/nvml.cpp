#include <array>

#include "core/device/sensors.hpp"

namespace gpt {
namespace {

using Board = void*;
using Uuid = std::array<unsigned char, 16>;

constexpr int sm_clock = 1;
constexpr int memory_clock = 2;

uint32_t reasons_of(unsigned long long events) {
  uint32_t reasons = 0;
  if ((events & 0x4) != 0) reasons |= throttle::power_cap;
  if ((events & (0x20 | 0x40)) != 0) reasons |= throttle::thermal;
  if ((events & 0x80) != 0) reasons |= throttle::power_brake;
  // This bit also comes with the hardware's own thermal and brake bits, which say more.
  if ((events & (0x8 | 0x40 | 0x80)) == 0x8) reasons |= throttle::hardware;
  return reasons;
}

std::string text_of(const Uuid& uuid) {
  std::string text;
  for (size_t at = 0; at < uuid.size(); ++at) {
    if (at == 4 || at == 6 || at == 8 || at == 10) text += '-';
    for (const int digit : {uuid[at] / 16, uuid[at] % 16}) text += "0123456789abcdef"[digit];
  }
  return text;
}

class Nvml final : public Sensors {
 public:
  explicit Nvml(void* library) : library_(library) {}

  // NVML numbers the devices in its own way, and knows nothing of CUDA_VISIBLE_DEVICES.
  bool find(const Uuid& uuid) {
    const OptionalCall<const char*, Board*> by_uuid(library_, "nvmlDeviceGetHandleByUUID");
    whole_board_ = by_uuid(("GPU-" + text_of(uuid)).c_str(), &board_);
    if (Board slice = nullptr; !whole_board_) {
      const OptionalCall<Board, Board*> board_of(library_,
                                                 "nvmlDeviceGetDeviceHandleFromMigDeviceHandle");
      if (!by_uuid(("MIG-" + text_of(uuid)).c_str(), &slice) || !board_of(slice, &board_)) {
        return false;
      }
    }
    char version[96] = "";
    const OptionalCall<char*, unsigned> driver_version(library_, "nvmlSystemGetDriverVersion");
    if (driver_version(version, sizeof version - 1)) driver = version;

    unsigned mhz = 0;
    unsigned bits = 0;
    const OptionalCall<Board, int, unsigned*> top_clock(library_, "nvmlDeviceGetMaxClockInfo");
    const OptionalCall<Board, unsigned*> bus_width(library_, "nvmlDeviceGetMemoryBusWidth");
    if (whole_board_ && top_clock(board_, memory_clock, &mhz) && bus_width(board_, &bits)) {
      // Two transfers a cycle.
      peak_bytes_per_second = 2e6 * mhz * bits / 8;
    }
    return true;
  }

  SensorReading read() noexcept override {
    SensorReading reading;
    unsigned value = 0;
    unsigned long long wide = 0;
    if (clock_(board_, sm_clock, &value)) reading.clock_mhz = value;
    if (milliwatts_(board_, &value)) reading.power_watts = value / 1e3;
    if (events_(board_, &wide)) reading.throttle = reasons_of(wide);
    // The counter of a board that is shared out under MIG has the other slices' work in it.
    if (whole_board_ && millijoules_(board_, &wide))
      reading.joules = static_cast<double>(wide) / 1e3;
    return reading;
  }

 private:
  void* const library_;
  Board board_ = nullptr;
  bool whole_board_ = false;
  const OptionalCall<Board, int, unsigned*> clock_{library_, "nvmlDeviceGetClockInfo"};
  const OptionalCall<Board, unsigned*> milliwatts_{library_, "nvmlDeviceGetPowerUsage"};
  const OptionalCall<Board, unsigned long long*> millijoules_{
      library_, "nvmlDeviceGetTotalEnergyConsumption"};
  // The older of its two names, which every driver has.
  const OptionalCall<Board, unsigned long long*> events_{
      library_, "nvmlDeviceGetCurrentClocksThrottleReasons"};
};

}  // namespace

std::unique_ptr<Sensors> open_nvml(int32_t cuda_ordinal) {
  std::string reason;
  void* const nvml = os::load_library("libnvidia-ml.so.1", reason);
  void* const cuda = nvml ? os::load_library("libcuda.so.1", reason) : nullptr;
  int device = 0;
  Uuid uuid{};
  // NVML counts its users. It is never shut down, as starting it can take a second.
  if (!cuda || !OptionalCall<int*, int>(cuda, "cuDeviceGet")(&device, cuda_ordinal) ||
      !OptionalCall<Uuid*, int>(cuda, "cuDeviceGetUuid_v2")(&uuid, device) ||
      !OptionalCall<>(nvml, "nvmlInit_v2")()) {
    return nullptr;
  }
  auto sensors = std::make_unique<Nvml>(nvml);
  return sensors->find(uuid) ? std::move(sensors) : nullptr;
}

}  // namespace gpt
