// The places that a point can be recorded in.
#include <array>
#include <atomic>
#include <bit>
#include <catch2/generators/catch_generators.hpp>
#include <mutex>
#include <thread>

#include "tests/vulkan/fixture.hpp"

using namespace test;
using example::blank;

VULKAN_CASE("points work inside a render pass, with and without multiview") {
  const uint32_t view_mask = GENERATE(0, 0b11, 0b110111);
  VkSubpassDescription subpass{};
  auto views =
      blank<VkRenderPassMultiviewCreateInfo>(VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
  views.subpassCount = 1;
  views.pViewMasks = &view_mask;
  auto pass = blank<VkRenderPassCreateInfo>(VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO);
  pass.pNext = &views;
  pass.subpassCount = 1;
  pass.pSubpasses = &subpass;
  auto rendering = blank<VkRenderPassBeginInfo>(VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO);
  rendering.renderArea.extent = {16, 16};
  must(vkCreateRenderPass(gpu->device, &pass, nullptr, &rendering.renderPass));
  auto frame = blank<VkFramebufferCreateInfo>(VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO);
  frame.renderPass = rendering.renderPass;
  frame.width = frame.height = 16;
  frame.layers = 1;
  must(vkCreateFramebuffer(gpu->device, &frame, nullptr, &rendering.framebuffer));

  const Timer timer("vulkan", &target);
  const Point inside(timer);
  const Point after(timer);
  VkCommandBuffer commands = gpu->allocate();
  for (int round = 0; round < 20; ++round) {
    Gpu::begin(commands);
    vkCmdBeginRenderPass(commands, &rendering, VK_SUBPASS_CONTENTS_INLINE);
    REQUIRE_OK(gpt_record_on(inside, commands));
    vkCmdEndRenderPass(commands);
    const int64_t before_ns = gpt_now_ns();
    gpu.run(commands);
    require_reached_between(inside, before_ns, gpt_now_ns());

    // lavapipe writes only the first view's query, so the room for the others is checked here.
    const uint32_t first_view = shim.latest_query;
    Gpu::begin(commands);
    REQUIRE_OK(gpt_record_on(after, commands));
    REQUIRE(shim.latest_query - first_view >= static_cast<uint32_t>(std::popcount(view_mask)));
    REQUIRE_NOT_READY(gpt_query(after));
    gpu.run(commands);
  }
  vkDestroyFramebuffer(gpu->device, rendering.framebuffer, nullptr);
  vkDestroyRenderPass(gpu->device, rendering.renderPass, nullptr);
}

VULKAN_CASE("points work in a secondary command buffer") {
  const Timer timer("vulkan", &target);
  const Point start(timer);
  const Point stop(timer);
  VkCommandBuffer secondary = gpu->allocate(VK_COMMAND_BUFFER_LEVEL_SECONDARY);
  Gpu::begin(secondary);
  record(secondary, start, stop);
  must(vkEndCommandBuffer(secondary));
  VkCommandBuffer primary = gpu.begin();
  vkCmdExecuteCommands(primary, 1, &secondary);
  gpu.run(primary);
  CHECK(elapsed_ns(start, stop) > 0);
}

VULKAN_CASE("threads record their own command buffers with one timer") {
  const Timer timer("vulkan", &target);
  std::atomic<int> failures{0};
  const auto work = [&] {
    const VkCommandPoolCreateInfo info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                       gpu->queue_family};
    auto buffer =
        blank<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
    buffer.commandBufferCount = 1;
    VkCommandBuffer commands{};
    must(vkCreateCommandPool(gpu->device, &info, nullptr, &buffer.commandPool));
    must(vkAllocateCommandBuffers(gpu->device, &buffer, &commands));
    std::array<gpt_point, 2> points{};
    for (gpt_point& point : points) gpt_point_create(timer, &point);
    for (int frame = 0; frame < 100; ++frame) {
      must(vkResetCommandPool(gpu->device, buffer.commandPool, 0));
      Gpu::begin(commands);
      for (gpt_point point : points) failures += gpt_record_on(point, commands) != GPT_OK;
      std::unique_lock guard(shim.queue_mutex);
      const int64_t before_ns = gpt_now_ns();
      gpu.run(commands);
      const int64_t run_ns = gpt_now_ns() - before_ns;
      guard.unlock();
      int64_t ns = -1;
      gpt_elapsed_ns(points[0], points[1], &ns);
      failures += ns < 0 || ns > run_ns;
    }
    for (gpt_point point : points) gpt_point_destroy(point);
    vkDestroyCommandPool(gpu->device, buffer.commandPool, nullptr);
  };
  std::array<std::thread, 4> threads;
  for (std::thread& thread : threads) thread = std::thread(work);
  for (std::thread& thread : threads) thread.join();
  CHECK(failures == 0);
}
