// Stands in for AMD SMI, and for the one call of HIP's that leads to it. The places of
// the fields are those of AMD's own Python declarations for ROCm 7.0.
#include <cstdint>
#include <cstdio>
#include <cstring>

namespace {

int processor;

template <class Value>
void put(void* record, size_t offset, Value value) {
  std::memcpy(static_cast<char*>(record) + offset, &value, sizeof value);
}

}  // namespace

extern "C" {

int hipDeviceGetPCIBusId(char* text, int length, int device) {
  std::snprintf(text, length, "0001:c%d:02.1", device);
  return 0;
}

int amdsmi_init(uint64_t flags) { return flags == 2 ? 0 : 1; }

int amdsmi_get_processor_handle_from_bdf(uint64_t bdf, void** handle) {
  *handle = &processor;
  return bdf == 0x1'C1'11 ? 0 : 31;
}

int amdsmi_get_clock_info(void* /*handle*/, int type, void* info) {
  put(info, 0, uint32_t{type == 0 ? 2100U : 1U});
  return 0;
}

int amdsmi_get_gpu_metrics_info(void* /*handle*/, void* metrics) {
  std::memset(metrics, 0xFF, 4096);
  put(metrics, 112, uint64_t{1} | uint64_t{1} << 36);
  put(metrics, 120, uint16_t{700});
  return 0;
}

int amdsmi_get_energy_count(void* /*handle*/, uint64_t* count, float* unit, uint64_t* stamp) {
  *count = *stamp = 2'000'000;
  *unit = 15.5F;
  return 0;
}
}
