// Vulkan's entry points and error codes.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "core/backends/support.hpp"

namespace gpt::backend::vulkan {

// Ok for Vulkan's success codes, VK_NOT_READY included.
Result checked(VkResult code, const char* call) noexcept;

// Looks up entry points through vkGetInstanceProcAddr or vkGetDeviceProcAddr.
template <class Handle>
struct Lookup {
  PFN_vkVoidFunction(VKAPI_PTR* get)(Handle, const char*);
  Handle handle;

  // Takes the first name that exists. An extension's name exists only if it was enabled, while a
  // core name may exist without being usable, so extensions go first.
  template <class Function, class... Names>
  bool optional(Function& function, Names... names) const noexcept {
    return (... || (function = reinterpret_cast<Function>(get(handle, names))));
  }

  template <class Function>
  Result required(Function& function, const char* name) const noexcept {
    if (optional(function, name)) return ok;
    return error(GPT_ERROR_INVALID_ARGUMENT,
                 "the Vulkan loader has no %s; pass the vkGetInstanceProcAddr that made the "
                 "instance, and a device of that instance",
                 name);
  }
};

// A device and the calls that are made on it.
struct DeviceApi {
  VkDevice device = VK_NULL_HANDLE;
  PFN_vkCreateQueryPool create_query_pool = nullptr;
  PFN_vkDestroyQueryPool destroy_query_pool = nullptr;
  // Null unless the application enabled hostQueryReset.
  PFN_vkResetQueryPool reset_query_pool = nullptr;
  PFN_vkGetQueryPoolResults get_query_pool_results = nullptr;
  PFN_vkCmdWriteTimestamp write_timestamp = nullptr;
  // Both are null unless the application enabled calibrated timestamps.
  PFN_vkGetCalibratedTimestampsEXT get_calibrated_timestamps = nullptr;
  const char* time_domains_call = nullptr;

  Result load(const Lookup<VkInstance>& instance, const gpt_vulkan_target& target) noexcept;
};

}  // namespace gpt::backend::vulkan
