#include "core/backends/vulkan/api.hpp"

namespace gpt::backend::vulkan {

Result checked(VkResult code, const char* call) noexcept {
  if (code >= 0) [[likely]]
    return ok;
  switch (code) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      return error(GPT_ERROR_OUT_OF_MEMORY, "%s ran out of %s memory; free some and try again",
                   call, code == VK_ERROR_OUT_OF_HOST_MEMORY ? "host" : "device");
    case VK_ERROR_DEVICE_LOST:
      return error(GPT_ERROR_DEVICE_LOST,
                   "%s reports VK_ERROR_DEVICE_LOST; make a new device, and a new timer on it",
                   call);
    default:
      return error(GPT_ERROR_RUNTIME,
                   "%s failed with VkResult %d; run with the validation layer to learn why", call,
                   static_cast<int>(code));
  }
}

Result DeviceApi::load(const Lookup<VkInstance>& instance,
                       const gpt_vulkan_target& target) noexcept {
  device = static_cast<VkDevice>(target.device);
  Lookup<VkDevice> lookup{nullptr, device};
  GPT_TRY(instance.required(lookup.get, "vkGetDeviceProcAddr"));
  GPT_TRY(lookup.required(create_query_pool, "vkCreateQueryPool"));
  GPT_TRY(lookup.required(destroy_query_pool, "vkDestroyQueryPool"));
  GPT_TRY(lookup.required(get_query_pool_results, "vkGetQueryPoolResults"));
  GPT_TRY(lookup.required(write_timestamp, "vkCmdWriteTimestamp"));
  if (target.host_query_reset &&
      !lookup.optional(reset_query_pool, "vkResetQueryPoolEXT", "vkResetQueryPool")) {
    return {GPT_ERROR_UNSUPPORTED,
            "the device has no vkResetQueryPool; make it with Vulkan 1.2 or "
            "VK_EXT_host_query_reset, and enable the hostQueryReset feature"};
  }
  // A loader offers both forms of the second call if any device has them, so it follows the first.
  if (lookup.optional(get_calibrated_timestamps, "vkGetCalibratedTimestampsKHR")) {
    time_domains_call = "vkGetPhysicalDeviceCalibrateableTimeDomainsKHR";
  } else if (lookup.optional(get_calibrated_timestamps, "vkGetCalibratedTimestampsEXT")) {
    time_domains_call = "vkGetPhysicalDeviceCalibrateableTimeDomainsEXT";
  }
  return ok;
}

}  // namespace gpt::backend::vulkan
