// The Vulkan set-up that any compute program has. Only `check` and `target` have to do with
// gputimer.
#pragma once

#include <gputimer.h>
#include <vulkan/vulkan.h>

#include <cstdint>

namespace example {

// These throw std::runtime_error unless the call succeeded.
void check(gpt_status status);
void must(VkResult result);

// A zeroed Vulkan struct with its sType set.
template <class Info>
Info blank(VkStructureType type) {
  Info info{};
  info.sType = type;
  return info;
}

// The first device, its first compute queue, and a kernel to run on it.
class Gpu {
 public:
  static constexpr uint32_t most_groups = 4096;

  // With a callback, the validation layer is on and reports to it.
  explicit Gpu(PFN_vkDebugUtilsMessengerCallbackEXT on_complaint = nullptr);
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  [[nodiscard]] gpt_vulkan_target target() const;

  VkCommandBuffer allocate(VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  static void begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage = 0);
  // Records the kernel, and a barrier behind it.
  void dispatch(VkCommandBuffer commands, uint32_t groups);
  // Takes a command buffer that has been ended.
  void submit(VkCommandBuffer commands, VkFence fence = VK_NULL_HANDLE);

  VkInstance instance{};
  VkPhysicalDevice physical_device{};
  VkDevice device{};
  uint32_t queue_family = 0;
  VkQueue queue{};
  VkCommandPool command_pool{};

 private:
  void create_instance(PFN_vkDebugUtilsMessengerCallbackEXT on_complaint);
  void create_device();
  void create_buffer();
  void create_kernel();

  VkDebugUtilsMessengerEXT messenger_{};
  VkBuffer buffer_{};
  VkDeviceMemory memory_{};
  VkDescriptorSetLayout set_layout_{};
  VkDescriptorPool descriptor_pool_{};
  VkDescriptorSet set_{};
  VkPipelineLayout pipeline_layout_{};
  VkPipeline pipeline_{};
};

}  // namespace example
