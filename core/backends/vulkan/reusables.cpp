#include "core/backends/vulkan/reusables.hpp"

#include <cstddef>
#include <cstring>
#include <vector>

// Calls a function of the device, and returns if it fails.
#define GPT_VULKAN_TRY(name, ...) GPT_TRY(checked(vk_.name(api_.device, __VA_ARGS__), "vk" #name))

namespace gpt::backend::vulkan {
namespace {

constexpr uint32_t default_regions = 64;
constexpr uint32_t most_regions = 4096;
constexpr VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;

constexpr uint32_t append_code[] = {
#include "core/backends/vulkan/append.inc"
};

static_assert(StampRing::counters == 1 << 18 && StampRing::places == 1 << 18,
              "append.comp has these numbers");

// A recording's buffer is an array of these. The first has the number of the others for its ticks.
struct Stamp {
  uint64_t ticks;
  uint64_t tag;
};

}  // namespace

Reusables::~Reusables() {
  discard(nullptr);
  destroy(ring_);
  if (pipeline_) vk_.DestroyPipeline(api_.device, pipeline_, nullptr);
  if (layout_) vk_.DestroyPipelineLayout(api_.device, layout_, nullptr);
  if (set_layout_) vk_.DestroyDescriptorSetLayout(api_.device, set_layout_, nullptr);
}

Result Reusables::begin(VkCommandBuffer commands, uint32_t regions) {
  if (!commands || regions > most_regions) {
    return error(GPT_ERROR_INVALID_ARGUMENT,
                 "the command buffer is null, or there are over %u regions; pass one that is being "
                 "recorded, and a smaller number",
                 most_regions);
  }
  if (regions == 0) regions = default_regions;
  const std::lock_guard guard(mutex_);
  if (!is_ready_) GPT_TRY(prepare());
  // The command buffer is being recorded, so nothing uses what its last recording had.
  Recording& recording = recordings_[commands];
  if (recording.room_for_regions != regions) {
    destroy(recording);
    GPT_TRY(create(recording, regions));
  }
  recording.capture = ++captures_;
  recording.regions = recording.stamps = 0;
  vk_.CmdResetQueryPool(commands, recording.queries, 0, 2 * regions * views_);
  return ok;
}

uint64_t Reusables::capture_of(VkCommandBuffer commands) noexcept {
  if (!is_ready_) return 0;
  const std::lock_guard guard(mutex_);
  const Recording* const recording = open_recording(commands);
  return recording ? recording->capture : 0;
}

Reusables::Recording* Reusables::open_recording(VkCommandBuffer commands) noexcept {
  const auto found = recordings_.find(commands);
  return found != recordings_.end() && found->second.capture != 0 ? &found->second : nullptr;
}

Result Reusables::stamp(VkCommandBuffer commands, uint64_t tag) noexcept {
  const std::lock_guard guard(mutex_);
  Recording* const recording = open_recording(commands);
  if (!recording) return {GPT_ERROR_CAPTURING, "the reusable recording has ended"};
  // A begin takes the room for its end too.
  if (tag % 2 == 0) {
    if (recording->regions == recording->room_for_regions)
      return {GPT_ERROR_CAPTURING, "the reusable recording has no room for more regions"};
    ++recording->regions;
  }
  const uint32_t index = recording->stamps++;
  static_cast<Stamp*>(recording->buffer.mapped)[index + 1].tag = tag;
  api_.write_timestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, recording->queries,
                       index * views_);
  return ok;
}

Result Reusables::end(VkCommandBuffer commands) noexcept {
  constexpr VkPipelineStageFlags shader = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  constexpr VkPipelineStageFlags transfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
  const std::lock_guard guard(mutex_);
  Recording* const recording = open_recording(commands);
  if (!recording) {
    return {GPT_ERROR_INVALID_STATE,
            "the command buffer is not being recorded as reusable; call gpt_vulkan_begin_reusable "
            "on it first"};
  }
  recording->capture = 0;
  if (recording->stamps == 0) return ok;
  static_cast<Stamp*>(recording->buffer.mapped)->ticks = recording->stamps;

  // The submission before this one may still be appending.
  barrier(commands, shader, VK_ACCESS_SHADER_WRITE_BIT, transfer | shader,
          VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
  // The queries of other views may never be written, and a wait for one would hang the device.
  const uint32_t at_once = views_ == 1 ? recording->stamps : 1;
  for (uint32_t index = 0; index < recording->stamps; index += at_once) {
    vk_.CmdCopyQueryPoolResults(commands, recording->queries, index * views_, at_once,
                                recording->buffer.handle, (index + 1) * sizeof(Stamp),
                                sizeof(Stamp), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  }
  barrier(commands, transfer, VK_ACCESS_TRANSFER_WRITE_BIT, shader, VK_ACCESS_SHADER_READ_BIT);
  vk_.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
  vk_.CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1,
                            &recording->set, 0, nullptr);
  vk_.CmdDispatch(commands, 1, 1, 1);
  barrier(commands, shader, VK_ACCESS_SHADER_WRITE_BIT, VK_PIPELINE_STAGE_HOST_BIT,
          VK_ACCESS_HOST_READ_BIT);
  return ok;
}

void Reusables::barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkAccessFlags written,
                        VkPipelineStageFlags to, VkAccessFlags used) const noexcept {
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, written, used};
  vk_.CmdPipelineBarrier(commands, from, to, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

void Reusables::discard(VkCommandBuffer commands) noexcept {
  const std::lock_guard guard(mutex_);
  if (!commands) {
    for (auto& [handle, recording] : recordings_) destroy(recording);
    recordings_.clear();
  } else if (auto entry = recordings_.extract(commands)) {
    destroy(entry.mapped());
  }
}

// After a failure, the next try keeps what this one made.
Result Reusables::prepare() {
  const Lookup<VkInstance> instance{
      reinterpret_cast<PFN_vkGetInstanceProcAddr>(target_.get_instance_proc_addr),
      static_cast<VkInstance>(target_.instance)};
  GPT_TRY(require_compute(instance));
  PFN_vkGetPhysicalDeviceMemoryProperties get_memory_types = nullptr;
  GPT_TRY(instance.required(get_memory_types, "vkGetPhysicalDeviceMemoryProperties"));
  get_memory_types(static_cast<VkPhysicalDevice>(target_.physical_device), &memory_types_);
  Lookup<VkDevice> device{nullptr, api_.device};
  GPT_TRY(instance.required(device.get, "vkGetDeviceProcAddr"));
#define GPT_VULKAN_FIND(name) \
  if (!vk_.name) GPT_TRY(device.required(vk_.name, "vk" #name));
  GPT_VULKAN_REUSE_CALLS(GPT_VULKAN_FIND)
#undef GPT_VULKAN_FIND

  if (!pipeline_) GPT_TRY(create_pipeline());
  destroy(ring_);
  GPT_TRY(create(ring_, sizeof(StampRing)));
  std::memset(ring_.mapped, 0, sizeof(StampRing));
  is_ready_ = true;
  return ok;
}

Result Reusables::require_compute(const Lookup<VkInstance>& instance) const {
  PFN_vkGetPhysicalDeviceQueueFamilyProperties get_families = nullptr;
  GPT_TRY(instance.required(get_families, "vkGetPhysicalDeviceQueueFamilyProperties"));
  uint32_t count = target_.queue_family + 1;
  std::vector<VkQueueFamilyProperties> families(count);
  get_families(static_cast<VkPhysicalDevice>(target_.physical_device), &count, families.data());
  if (families.back().queueFlags & VK_QUEUE_COMPUTE_BIT) return ok;
  return {GPT_ERROR_UNSUPPORTED,
          "the queue family runs no compute shaders, which a reusable command buffer needs; "
          "record it afresh for each submission"};
}

Result Reusables::create_pipeline() noexcept {
  const VkDescriptorSetLayoutBinding bindings[] = {
      {0, storage, 1, VK_SHADER_STAGE_COMPUTE_BIT, nullptr},
      {1, storage, 1, VK_SHADER_STAGE_COMPUTE_BIT, nullptr}};
  const VkDescriptorSetLayoutCreateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                            nullptr, 0, 2, bindings};
  if (!set_layout_) GPT_VULKAN_TRY(CreateDescriptorSetLayout, &set, nullptr, &set_layout_);
  const VkPipelineLayoutCreateInfo layout{
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout_, 0, nullptr};
  if (!layout_) GPT_VULKAN_TRY(CreatePipelineLayout, &layout, nullptr, &layout_);

  const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                      sizeof append_code, append_code};
  VkShaderModule shader{};
  GPT_VULKAN_TRY(CreateShaderModule, &code, nullptr, &shader);
  VkComputePipelineCreateInfo info{};
  info.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO;
  info.stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                nullptr,
                0,
                VK_SHADER_STAGE_COMPUTE_BIT,
                shader,
                "main",
                nullptr};
  info.layout = layout_;
  const VkResult made =
      vk_.CreateComputePipelines(api_.device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline_);
  vk_.DestroyShaderModule(api_.device, shader, nullptr);
  return checked(made, "vkCreateComputePipelines");
}

Result Reusables::create(Buffer& buffer, VkDeviceSize bytes) noexcept {
  VkBufferCreateInfo info{};
  info.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO;
  info.size = bytes;
  info.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  GPT_VULKAN_TRY(CreateBuffer, &info, nullptr, &buffer.handle);
  VkMemoryRequirements needs{};
  vk_.GetBufferMemoryRequirements(api_.device, buffer.handle, &needs);

  // Vulkan promises a coherent type for every such buffer. A cached one is far quicker to read.
  constexpr VkMemoryPropertyFlags coherent =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  VkMemoryAllocateInfo memory{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, 0};
  for (const VkMemoryPropertyFlags wanted :
       {coherent, coherent | VK_MEMORY_PROPERTY_HOST_CACHED_BIT}) {
    for (uint32_t type = memory_types_.memoryTypeCount; type-- > 0;) {
      const VkMemoryPropertyFlags flags = memory_types_.memoryTypes[type].propertyFlags;
      if ((needs.memoryTypeBits >> type & 1) && (flags & wanted) == wanted)
        memory.memoryTypeIndex = type;
    }
  }
  GPT_VULKAN_TRY(AllocateMemory, &memory, nullptr, &buffer.memory);
  GPT_VULKAN_TRY(BindBufferMemory, buffer.handle, buffer.memory, 0);
  GPT_VULKAN_TRY(MapMemory, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.mapped);
  return ok;
}

Result Reusables::create(Recording& recording, uint32_t regions) noexcept {
  const VkQueryPoolCreateInfo queries{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                      nullptr,
                                      0,
                                      VK_QUERY_TYPE_TIMESTAMP,
                                      2 * regions * views_,
                                      0};
  GPT_TRY(checked(api_.create_query_pool(api_.device, &queries, nullptr, &recording.queries),
                  "vkCreateQueryPool"));
  GPT_TRY(create(recording.buffer, (2 * regions + 1) * sizeof(Stamp)));

  const VkDescriptorPoolSize size{storage, 2};
  const VkDescriptorPoolCreateInfo pool{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 1, &size};
  GPT_VULKAN_TRY(CreateDescriptorPool, &pool, nullptr, &recording.descriptors);
  const VkDescriptorSetAllocateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                        recording.descriptors, 1, &set_layout_};
  GPT_VULKAN_TRY(AllocateDescriptorSets, &set, &recording.set);
  uint32_t binding = 0;
  for (VkBuffer buffer : {ring_.handle, recording.buffer.handle}) {
    const VkDescriptorBufferInfo whole{buffer, 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     nullptr,
                                     recording.set,
                                     binding++,
                                     0,
                                     1,
                                     storage,
                                     nullptr,
                                     &whole,
                                     nullptr};
    vk_.UpdateDescriptorSets(api_.device, 1, &write, 0, nullptr);
  }
  recording.room_for_regions = regions;
  return ok;
}

void Reusables::destroy(Buffer& buffer) const noexcept {
  if (buffer.handle) vk_.DestroyBuffer(api_.device, buffer.handle, nullptr);
  if (buffer.memory) vk_.FreeMemory(api_.device, buffer.memory, nullptr);
  buffer = {};
}

void Reusables::destroy(Recording& recording) const noexcept {
  if (recording.queries) api_.destroy_query_pool(api_.device, recording.queries, nullptr);
  if (recording.descriptors) vk_.DestroyDescriptorPool(api_.device, recording.descriptors, nullptr);
  destroy(recording.buffer);
  recording = {};
}

}  // namespace gpt::backend::vulkan
