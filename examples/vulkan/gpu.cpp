#include "gpu.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "churn.h"

namespace example {
namespace {

bool has_extension(VkPhysicalDevice device, std::string_view name) {
  uint32_t count = 0;
  must(vkEnumerateDeviceExtensionProperties(device, nullptr, &count, nullptr));
  std::vector<VkExtensionProperties> all(count);
  must(vkEnumerateDeviceExtensionProperties(device, nullptr, &count, all.data()));
  return std::any_of(all.begin(), all.end(),
                     [&](const VkExtensionProperties& one) { return one.extensionName == name; });
}

uint32_t first_compute_family(VkPhysicalDevice device) {
  uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(device, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families.data());
  uint32_t family = 0;
  while (!(families.at(family).queueFlags & VK_QUEUE_COMPUTE_BIT)) ++family;
  return family;
}

}  // namespace

void check(gpt_status status) {
  if (status != GPT_OK) throw std::runtime_error(gpt_last_error());
}

void must(VkResult result) {
  if (result < 0) throw std::runtime_error("a Vulkan call gave error " + std::to_string(result));
}

gpt_vulkan_target Gpu::target() const {
  gpt_vulkan_target target{};
  target.size = sizeof target;
  target.get_instance_proc_addr = reinterpret_cast<gpt_vulkan_function>(vkGetInstanceProcAddr);
  target.instance = instance;
  target.physical_device = physical_device;
  target.device = device;
  target.queue_family = queue_family;
  target.host_query_reset = 1;
  return target;
}

Gpu::Gpu(PFN_vkDebugUtilsMessengerCallbackEXT on_complaint) {
  create_instance(on_complaint);
  create_device();
  create_buffer();
  create_kernel();
}

Gpu::~Gpu() {
  vkDeviceWaitIdle(device);
  vkDestroyPipeline(device, pipeline_, nullptr);
  vkDestroyPipelineLayout(device, pipeline_layout_, nullptr);
  vkDestroyDescriptorPool(device, descriptor_pool_, nullptr);
  vkDestroyDescriptorSetLayout(device, set_layout_, nullptr);
  vkDestroyBuffer(device, buffer_, nullptr);
  vkFreeMemory(device, memory_, nullptr);
  vkDestroyCommandPool(device, command_pool, nullptr);
  vkDestroyDevice(device, nullptr);
  if (messenger_) {
    reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(vkGetInstanceProcAddr(
        instance, "vkDestroyDebugUtilsMessengerEXT"))(instance, messenger_, nullptr);
  }
  vkDestroyInstance(instance, nullptr);
}

void Gpu::create_instance(PFN_vkDebugUtilsMessengerCallbackEXT on_complaint) {
  const char* const layer = "VK_LAYER_KHRONOS_validation";
  const char* const extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  auto application = blank<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.apiVersion = VK_API_VERSION_1_2;
  auto info = blank<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
  info.pApplicationInfo = &application;
  info.enabledLayerCount = info.enabledExtensionCount = on_complaint ? 1 : 0;
  info.ppEnabledLayerNames = &layer;
  info.ppEnabledExtensionNames = &extension;
  must(vkCreateInstance(&info, nullptr, &instance));
  if (!on_complaint) return;

  auto messenger = blank<VkDebugUtilsMessengerCreateInfoEXT>(
      VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT);
  messenger.messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                              VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
  messenger.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT;
  messenger.pfnUserCallback = on_complaint;
  must(reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(vkGetInstanceProcAddr(
      instance, "vkCreateDebugUtilsMessengerEXT"))(instance, &messenger, nullptr, &messenger_));
}

void Gpu::create_device() {
  uint32_t count = 1;
  must(vkEnumeratePhysicalDevices(instance, &count, &physical_device));
  if (count == 0) throw std::runtime_error("there is no Vulkan device");
  queue_family = first_compute_family(physical_device);

  const float priority = 1;
  auto queues = blank<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
  queues.queueFamilyIndex = queue_family;
  queues.queueCount = 1;
  queues.pQueuePriorities = &priority;

  auto features_1_1 = blank<VkPhysicalDeviceVulkan11Features>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
  features_1_1.multiview = VK_TRUE;
  // The timer needs this feature. The extension is optional, and gives it timestamps and traces.
  auto features = blank<VkPhysicalDeviceVulkan12Features>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  features.hostQueryReset = VK_TRUE;
  features.pNext = &features_1_1;
  const char* const extension = VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME;

  auto info = blank<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
  info.pNext = &features;
  info.queueCreateInfoCount = 1;
  info.pQueueCreateInfos = &queues;
  info.enabledExtensionCount = has_extension(physical_device, extension) ? 1 : 0;
  info.ppEnabledExtensionNames = &extension;
  must(vkCreateDevice(physical_device, &info, nullptr, &device));
  vkGetDeviceQueue(device, queue_family, 0, &queue);

  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                     VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, queue_family};
  must(vkCreateCommandPool(device, &pool, nullptr, &command_pool));
}

void Gpu::create_buffer() {
  constexpr VkDeviceSize group_size = 64;
  auto info = blank<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
  info.size = most_groups * group_size * sizeof(uint32_t);
  info.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
  must(vkCreateBuffer(device, &info, nullptr, &buffer_));

  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(device, buffer_, &needs);
  const VkMemoryAllocateInfo memory{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                                    static_cast<uint32_t>(std::countr_zero(needs.memoryTypeBits))};
  must(vkAllocateMemory(device, &memory, nullptr, &memory_));
  must(vkBindBufferMemory(device, buffer_, memory_, 0));
}

void Gpu::create_kernel() {
  constexpr VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  const VkDescriptorSetLayoutBinding binding{0, storage, 1, VK_SHADER_STAGE_COMPUTE_BIT, nullptr};
  const VkDescriptorSetLayoutCreateInfo set_layout{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, &binding};
  must(vkCreateDescriptorSetLayout(device, &set_layout, nullptr, &set_layout_));
  const VkDescriptorPoolSize size{storage, 1};
  const VkDescriptorPoolCreateInfo pool{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size};
  must(vkCreateDescriptorPool(device, &pool, nullptr, &descriptor_pool_));
  const VkDescriptorSetAllocateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                        descriptor_pool_, 1, &set_layout_};
  must(vkAllocateDescriptorSets(device, &set, &set_));

  const VkDescriptorBufferInfo whole{buffer_, 0, VK_WHOLE_SIZE};
  auto write = blank<VkWriteDescriptorSet>(VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET);
  write.dstSet = set_;
  write.descriptorCount = 1;
  write.descriptorType = storage;
  write.pBufferInfo = &whole;
  vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);

  const VkPipelineLayoutCreateInfo layout{
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout_, 0, nullptr};
  must(vkCreatePipelineLayout(device, &layout, nullptr, &pipeline_layout_));
  const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                      sizeof churn_code, churn_code};
  auto info = blank<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
  info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
  info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
  info.stage.pName = "main";
  info.layout = pipeline_layout_;
  must(vkCreateShaderModule(device, &code, nullptr, &info.stage.module));
  must(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline_));
  vkDestroyShaderModule(device, info.stage.module, nullptr);
}

VkCommandBuffer Gpu::allocate(VkCommandBufferLevel level) {
  const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                         command_pool, level, 1};
  VkCommandBuffer commands{};
  must(vkAllocateCommandBuffers(device, &info, &commands));
  return commands;
}

void Gpu::begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage) {
  const auto inherited =
      blank<VkCommandBufferInheritanceInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO);
  const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, usage,
                                      &inherited};
  must(vkBeginCommandBuffer(commands, &info));
}

void Gpu::dispatch(VkCommandBuffer commands, uint32_t groups) {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_layout_, 0, 1, &set_,
                          0, nullptr);
  vkCmdDispatch(commands, groups, 1, 1);
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                VK_ACCESS_SHADER_WRITE_BIT,
                                VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                       VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1, &barrier, 0, nullptr, 0,
                       nullptr);
}

void Gpu::submit(VkCommandBuffer commands, VkFence fence) {
  auto info = blank<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
  info.commandBufferCount = 1;
  info.pCommandBuffers = &commands;
  must(vkQueueSubmit(queue, 1, &info, fence));
}

}  // namespace example
