// One processor and two GPUs, and the code that the runtime believes it has loaded on them.
#include <array>
#include <map>

#include "tests/real_hip/hsa/signal.hpp"

using namespace fake_hsa;

namespace {

constexpr uint64_t processor = 1;
constexpr uint64_t last_gpu = 3;

std::string isa_name() { return "amdgcn-amd-amdhsa--" FAKE_HSA_GPU; }

const std::map<int, uint32_t>& plain_numbers() {
  static const auto& numbers =
      *new std::map<int, uint32_t>{{HSA_AGENT_INFO_PROFILE, HSA_PROFILE_BASE},
                                   {HSA_AGENT_INFO_QUEUE_MAX_SIZE, 1 << 17},
                                   {HSA_AGENT_INFO_WAVEFRONT_SIZE, 64},
                                   {HSA_AGENT_INFO_WORKGROUP_MAX_SIZE, 1024},
                                   {HSA_AMD_AGENT_INFO_ASIC_REVISION, 0},
                                   {HSA_AMD_AGENT_INFO_CACHELINE_SIZE, 64},
                                   {HSA_AMD_AGENT_INFO_CHIP_ID, 0},
                                   {HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, 104},
                                   {HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT, 104},
                                   {HSA_AMD_AGENT_INFO_DOMAIN, 0},
                                   {HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY, 1700},
                                   {HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU, 32},
                                   {HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY, 1600},
                                   {HSA_AMD_AGENT_INFO_MEMORY_WIDTH, 4096},
                                   {HSA_AMD_AGENT_INFO_NUM_SDMA_ENG, 1},
                                   {HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU, 4},
                                   {HSA_AMD_AGENT_INFO_NUM_XCC, 1}};
  return numbers;
}

}  // namespace

hsa_status_t hsa_init() { return success; }
hsa_status_t hsa_shut_down() { return success; }

hsa_status_t hsa_system_extension_supported(uint16_t, uint16_t, uint16_t, bool* supported) {
  return answer(supported, false);
}

hsa_status_t hsa_system_get_major_extension_table(uint16_t, uint16_t, size_t, void*) {
  return HSA_STATUS_ERROR;
}

// The other questions are whether the system has some feature.
hsa_status_t hsa_system_get_info(hsa_system_info_t what, void* out) {
  if (what == HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY) return answer<uint64_t>(out, std::nano::den);
  return what == HSA_SYSTEM_INFO_TIMESTAMP ? answer(out, as_stamp(Clock::now()))
                                           : answer(out, false);
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t, void*), void* data) {
  hsa_status_t status = success;
  for (uint64_t agent = processor; agent <= last_gpu && status == success; ++agent)
    status = callback({agent}, data);
  return status;
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t what, void* out) {
  switch (static_cast<int>(what)) {
    case HSA_AGENT_INFO_DEVICE:
      return answer(out, agent.handle == processor ? HSA_DEVICE_TYPE_CPU : HSA_DEVICE_TYPE_GPU);
    case HSA_AGENT_INFO_NAME:
      return answer(out, std::string(FAKE_HSA_GPU));
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
      return answer(out, std::string("Fake HSA device"));
    case HSA_AMD_AGENT_INFO_UUID:
      return answer(out, "GPU-" + std::string(16, static_cast<char>('0' + agent.handle)));
    case HSA_AMD_AGENT_INFO_BDFID:
    case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID:
      return answer(out, static_cast<uint32_t>(agent.handle));
    case HSA_AGENT_INFO_VERSION_MAJOR:
    case HSA_AGENT_INFO_VERSION_MINOR:
      return answer<uint16_t>(out, 1);
    case HSA_AGENT_INFO_CACHE_SIZE:
      return answer(out, std::array<uint32_t, 4>{1 << 14, 1 << 23});
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
      return answer(out, std::array<uint16_t, 3>{1024, 1024, 1024});
    case HSA_AGENT_INFO_EXTENSIONS:
      return answer(out, std::array<uint8_t, 128>{});
    case HSA_AMD_AGENT_INFO_HDP_FLUSH:
      return answer(out, hsa_amd_hdp_flush_t{});
    case HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES:
      return answer<uint64_t>(out, 0);
    case HSA_AMD_AGENT_INFO_MEMORY_AVAIL:
      return answer(out, uint64_t{1} << 33);
    case HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY:
      return answer<uint64_t>(out, 100'000'000);
    case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES:
    case HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS:
      return answer(out, false);
    default:
      return plain_numbers().contains(what) ? answer(out, plain_numbers().at(what))
                                            : HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t, hsa_status_t (*callback)(hsa_isa_t, void*),
                                    void* data) {
  return callback({1}, data);
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t, hsa_isa_info_t what, void* out) {
  return what == HSA_ISA_INFO_NAME ? answer(out, isa_name())
                                   : answer(out, static_cast<uint32_t>(isa_name().size() + 1));
}

// The runtime reads a code object's metadata itself, and needs only a handle for each kernel.

hsa_status_t hsa_code_object_reader_create_from_memory(const void*, size_t,
                                                       hsa_code_object_reader_t* reader) {
  return answer<uint64_t>(reader, 1);
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t, hsa_default_float_rounding_mode_t,
                                       const char*, hsa_executable_t* executable) {
  return answer<uint64_t>(executable, 1);
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t, hsa_agent_t,
                                                   hsa_code_object_reader_t, const char*,
                                                   hsa_loaded_code_object_t*) {
  return success;
}

hsa_status_t hsa_executable_iterate_symbols(
    hsa_executable_t, hsa_status_t (*)(hsa_executable_t, hsa_executable_symbol_t, void*), void*) {
  return success;
}

hsa_status_t hsa_executable_freeze(hsa_executable_t, const char*) { return success; }
hsa_status_t hsa_executable_destroy(hsa_executable_t) { return success; }
hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t) { return success; }

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t, const char* name,
                                               const hsa_agent_t*,
                                               hsa_executable_symbol_t* symbol) {
  symbol->handle = reinterpret_cast<uint64_t>(new Kernel{.name = name});
  return success;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t symbol,
                                            hsa_executable_symbol_info_t what, void* out) {
  if (what == HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK) return answer(out, false);
  return what == HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT ? answer(out, symbol.handle)
                                                          : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}
