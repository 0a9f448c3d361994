// Command buffers that are timed at every submission.
//
// Such a recording resets its own queries first. At its end it copies them out, and a shader
// appends them to the ring, since a copy can only ever go to one place. The host then reads only
// memory.
#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "core/backends/vulkan/api.hpp"

// clang-format off
#define GPT_VULKAN_REUSE_CALLS(call)                                                            \
  call(AllocateDescriptorSets) call(AllocateMemory) call(BindBufferMemory)                      \
  call(CmdBindDescriptorSets) call(CmdBindPipeline) call(CmdCopyQueryPoolResults)               \
  call(CmdDispatch) call(CmdPipelineBarrier) call(CmdResetQueryPool) call(CreateBuffer)         \
  call(CreateComputePipelines) call(CreateDescriptorPool) call(CreateDescriptorSetLayout)       \
  call(CreatePipelineLayout) call(CreateShaderModule) call(DestroyBuffer)                       \
  call(DestroyDescriptorPool) call(DestroyDescriptorSetLayout) call(DestroyPipeline)            \
  call(DestroyPipelineLayout) call(DestroyShaderModule) call(FreeMemory)                        \
  call(GetBufferMemoryRequirements) call(MapMemory) call(UpdateDescriptorSets)
// clang-format on

namespace gpt::backend::vulkan {

class Reusables {
 public:
  Reusables(const DeviceApi& api, const gpt_vulkan_target& target, uint32_t views)
      : api_(api), target_(target), views_(views) {}
  ~Reusables();

  // May throw std::bad_alloc.
  Result begin(VkCommandBuffer commands, uint32_t regions);
  Result end(VkCommandBuffer commands) noexcept;
  // Null stands for all.
  void discard(VkCommandBuffer commands) noexcept;

  // These are as in Device. The ring is null before the first `begin`.
  uint64_t capture_of(VkCommandBuffer commands) noexcept;
  Result stamp(VkCommandBuffer commands, uint64_t tag) noexcept;
  StampRing* ring() noexcept { return is_ready_ ? static_cast<StampRing*>(ring_.mapped) : nullptr; }

 private:
  struct Buffer {
    VkBuffer handle{};
    VkDeviceMemory memory{};
    void* mapped = nullptr;
  };

  // It belongs to a handle, and serves each of its recordings in turn.
  struct Recording {
    // 0 once it has ended.
    uint64_t capture = 0;
    uint32_t room_for_regions = 0;
    uint32_t regions = 0;
    uint32_t stamps = 0;
    VkQueryPool queries{};
    Buffer buffer;
    VkDescriptorPool descriptors{};
    VkDescriptorSet set{};
  };

  Result prepare();
  Result require_compute(const Lookup<VkInstance>& instance) const;
  Result create_pipeline() noexcept;
  Result create(Buffer& buffer, VkDeviceSize bytes) noexcept;
  Result create(Recording& recording, uint32_t regions) noexcept;
  void destroy(Buffer& buffer) const noexcept;
  void destroy(Recording& recording) const noexcept;
  Recording* open_recording(VkCommandBuffer commands) noexcept;
  void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkAccessFlags written,
               VkPipelineStageFlags to, VkAccessFlags used) const noexcept;

  const DeviceApi api_;
  const gpt_vulkan_target target_;
  const uint32_t views_;
  std::atomic<bool> is_ready_{false};

  std::mutex mutex_;
#define GPT_VULKAN_MEMBER(name) PFN_vk##name name = nullptr;
  struct {
    GPT_VULKAN_REUSE_CALLS(GPT_VULKAN_MEMBER)
  } vk_;
#undef GPT_VULKAN_MEMBER
  VkPhysicalDeviceMemoryProperties memory_types_{};
  Buffer ring_;
  VkDescriptorSetLayout set_layout_{};
  VkPipelineLayout layout_{};
  VkPipeline pipeline_{};
  std::unordered_map<VkCommandBuffer, Recording> recordings_;
  uint64_t captures_ = 0;
};

}  // namespace gpt::backend::vulkan
