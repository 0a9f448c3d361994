#pragma once

#include "core/backends/vulkan/api.hpp"

namespace gpt::backend::vulkan {

Result require_timestamps(const VkPhysicalDeviceProperties& properties) noexcept;

// Opens one queue family of the application's device. The target has been checked for nulls.
Result open_device(const gpt_vulkan_target& target, Device** out) noexcept;

}  // namespace gpt::backend::vulkan
