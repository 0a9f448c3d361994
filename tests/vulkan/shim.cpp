#include "tests/vulkan/shim.hpp"

#include <cmath>
#include <map>
#include <string_view>

namespace test {
namespace {

Shim* shim = nullptr;

bool fails() { return ++shim->calls == shim->failing_call; }

// lavapipe's stamps are the host clock's nanoseconds.
void convert(uint64_t& stamp) {
  const auto ns = static_cast<double>(static_cast<int64_t>(stamp) - shim->zero_at_ns);
  stamp = static_cast<uint64_t>(std::llround(ns / shim->period_ns)) &
          (UINT64_MAX >> (64 - shim->valid_bits));
}

void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties2* out) {
  vkGetPhysicalDeviceProperties2(device, out);
  out->properties.limits.timestampPeriod = shim->period_ns;
}

void get_families(VkPhysicalDevice device, uint32_t* count, VkQueueFamilyProperties* out) {
  vkGetPhysicalDeviceQueueFamilyProperties(device, count, out);
  if (out) out->timestampValidBits = shim->valid_bits;
}

VkResult get_domains(VkPhysicalDevice /*device*/, uint32_t* count, VkTimeDomainEXT* out) {
  if (fails()) return shim->failure;
  *count = 1;
  if (out)
    *out = shim->has_device_clock ? VK_TIME_DOMAIN_DEVICE_EXT : VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT;
  return VK_SUCCESS;
}

VkResult create_pool(VkDevice device, const VkQueryPoolCreateInfo* info,
                     const VkAllocationCallbacks* allocator, VkQueryPool* out) {
  if (fails()) return shim->failure;
  example::must(vkCreateQueryPool(device, info, allocator, out));
  ++shim->live_pools;
  shim->latest_pool = *out;
  return VK_SUCCESS;
}

void destroy_pool(VkDevice device, VkQueryPool pool, const VkAllocationCallbacks* allocator) {
  --shim->live_pools;
  vkDestroyQueryPool(device, pool, allocator);
}

void write_timestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage, VkQueryPool pool,
                     uint32_t query) {
  shim->latest_query = query;
  vkCmdWriteTimestamp(commands, stage, pool, query);
}

VkResult get_results(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count, size_t size,
                     void* data, VkDeviceSize stride, VkQueryResultFlags flags) {
  ++shim->reads;
  if (fails()) return shim->failure;
  const std::lock_guard guard(shim->queue_mutex);
  const VkResult result =
      vkGetQueryPoolResults(device, pool, first, count, size, data, stride, flags);
  for (uint32_t query = 0; query < count; ++query) {
    uint64_t* const reading = static_cast<uint64_t*>(data) + query * stride / sizeof(uint64_t);
    if (query >= shim->first_late_query) reading[1] = 0;
    if (reading[1]) convert(reading[0]);
    if (shim->gives_zeros) reading[0] = 0;
  }
  return result;
}

VkResult get_calibrated(VkDevice device, uint32_t count, const VkCalibratedTimestampInfoEXT* info,
                        uint64_t* stamps, uint64_t* deviation) {
  if (fails()) return shim->failure;
  const VkResult result = reinterpret_cast<PFN_vkGetCalibratedTimestampsEXT>(vkGetDeviceProcAddr(
      device, "vkGetCalibratedTimestampsEXT"))(device, count, info, stamps, deviation);
  convert(*stamps);
  return result;
}

PFN_vkVoidFunction replace(const char* name, PFN_vkVoidFunction real);

PFN_vkVoidFunction get_device_call(VkDevice device, const char* name) {
  return replace(name, vkGetDeviceProcAddr(device, name));
}

PFN_vkVoidFunction get_instance_call(VkInstance instance, const char* name) {
  return replace(name, vkGetInstanceProcAddr(instance, name));
}

PFN_vkVoidFunction replace(const char* name, PFN_vkVoidFunction real) {
  const auto any = [](auto function) { return reinterpret_cast<PFN_vkVoidFunction>(function); };
  const std::map<std::string_view, PFN_vkVoidFunction> replacements{
      {"vkGetDeviceProcAddr", any(get_device_call)},
      {"vkGetPhysicalDeviceProperties2", any(get_properties)},
      {"vkGetPhysicalDeviceQueueFamilyProperties", any(get_families)},
      {"vkGetPhysicalDeviceCalibrateableTimeDomainsEXT", any(get_domains)},
      {"vkCreateQueryPool", any(create_pool)},
      {"vkDestroyQueryPool", any(destroy_pool)},
      {"vkCmdWriteTimestamp", any(write_timestamp)},
      {"vkGetQueryPoolResults", any(get_results)},
      {"vkGetCalibratedTimestampsEXT", any(get_calibrated)},
  };
  if (!real || fails() || shim->hidden_calls.contains(name)) return nullptr;
  const auto found = replacements.find(name);
  return found == replacements.end() ? real : found->second;
}

}  // namespace

Shim::Shim() { shim = this; }
Shim::~Shim() { shim = nullptr; }

gpt_vulkan_target Shim::wrap(gpt_vulkan_target target) {
  target.get_instance_proc_addr = reinterpret_cast<gpt_vulkan_function>(get_instance_call);
  return target;
}

}  // namespace test
