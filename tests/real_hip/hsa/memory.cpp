// Every pool is the host's memory, mapped so that untouched pages cost nothing.
#include <sys/mman.h>

#include <map>

#include "tests/real_hip/hsa/signal.hpp"

using namespace fake_hsa;

namespace {

// A pool's handle is its agent's, times `kinds`, plus its kind.
enum PoolKind : uint8_t { fine_grained, coarse_grained, kernel_arguments, workgroup, kinds };

constexpr uint32_t flags_of[kinds] = {
    HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED,
    HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED | HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT, 0};

std::mutex sizes_mutex;
// Descending, so that lower_bound finds the block that may hold an address.
auto& sizes = *new std::map<uintptr_t, size_t, std::greater<>>;

}  // namespace

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*callback)(hsa_amd_memory_pool_t, void*), void* data) {
  hsa_device_type_t type{};
  hsa_status_t status = hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type);
  const PoolKind special = type == HSA_DEVICE_TYPE_CPU ? kernel_arguments : workgroup;
  for (const PoolKind kind : {fine_grained, coarse_grained, special}) {
    if (status == success) status = callback({agent.handle * kinds + kind}, data);
  }
  return status;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool,
                                          hsa_amd_memory_pool_info_t what, void* out) {
  const bool is_global = pool.handle % kinds != workgroup;
  switch (what) {
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
      return answer(out, flags_of[pool.handle % kinds]);
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
      return answer(out, is_global ? HSA_AMD_SEGMENT_GLOBAL : HSA_AMD_SEGMENT_GROUP);
    case HSA_AMD_MEMORY_POOL_INFO_SIZE:
      return answer(out, size_t{1} << (is_global ? 33 : 16));
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_REC_GRANULE:
      return answer<size_t>(out, 4096);
    default:
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

// The other question is the number of hops to the pool.
hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t, hsa_amd_memory_pool_t,
                                                hsa_amd_agent_memory_pool_info_t what, void* out) {
  return what == HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS
             ? answer(out, HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT)
             : answer<uint32_t>(out, 0);
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t, size_t size, uint32_t,
                                          void** out) {
  void* const block = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                           MAP_ANONYMOUS | MAP_NORESERVE | MAP_PRIVATE, -1, 0);
  if (block == MAP_FAILED) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  const std::lock_guard guard(sizes_mutex);
  sizes.emplace(reinterpret_cast<uintptr_t>(block), size);
  *out = block;
  return success;
}

hsa_status_t hsa_amd_memory_pool_free(void* block) {
  const std::lock_guard guard(sizes_mutex);
  const auto found = sizes.find(reinterpret_cast<uintptr_t>(block));
  if (found == sizes.end()) return HSA_STATUS_ERROR_INVALID_ALLOCATION;
  munmap(block, found->second);
  sizes.erase(found);
  return success;
}

hsa_status_t hsa_amd_pointer_info(const void* pointer, hsa_amd_pointer_info_t* info,
                                  void* (*)(size_t), uint32_t*, hsa_agent_t**) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const std::lock_guard guard(sizes_mutex);
  const auto block = sizes.lower_bound(address);
  const bool is_ours = block != sizes.end() && address - block->first < block->second;
  info->type = is_ours ? HSA_EXT_POINTER_TYPE_HSA : HSA_EXT_POINTER_TYPE_UNKNOWN;
  if (!is_ours) return success;
  info->hostBaseAddress = info->agentBaseAddress = reinterpret_cast<void*>(block->first);
  info->sizeInBytes = block->second;
  return success;
}

hsa_status_t hsa_amd_memory_lock_to_pool(void* host, size_t, hsa_agent_t*, int,
                                         hsa_amd_memory_pool_t, uint32_t, void** on_device) {
  *on_device = host;
  return success;
}

hsa_status_t hsa_amd_memory_unlock(void*) { return success; }

hsa_status_t hsa_amd_agents_allow_access(uint32_t, const hsa_agent_t*, const uint32_t*,
                                         const void*) {
  return success;
}

hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t, hsa_agent_t, uint32_t* free_engines) {
  return answer<uint32_t>(free_engines, 1);
}
