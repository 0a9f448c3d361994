// Records a command buffer once, submits it 50 times, and times every submission.
#include <gputimer.h>

#include <cstdio>

#include "gpu.hpp"

using example::check;

int main() {
  example::Gpu gpu;
  gpt_vulkan_target target = gpu.target();
  gpt_timer timer{};
  check(gpt_timer_create("vulkan", &target, &timer));

  VkCommandBuffer commands = gpu.allocate();
  example::Gpu::begin(commands, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
  gpt_region region{};
  check(gpt_vulkan_begin_reusable(timer, commands, 0));
  check(gpt_region_begin_on(timer, "relax", commands, &region));
  gpu.dispatch(commands, 32);
  check(gpt_region_end(region));
  check(gpt_vulkan_end_reusable(timer, commands));
  example::must(vkEndCommandBuffer(commands));

  for (int sweep = 0; sweep < 50; ++sweep) gpu.submit(commands);
  example::must(vkQueueWaitIdle(gpu.queue));

  gpt_report report{};
  const char* table = nullptr;
  check(gpt_timer_report(timer, nullptr, &report));
  check(gpt_report_format(report, GPT_FORMAT_TABLE, &table, nullptr));
  std::puts(table);
  check(gpt_report_destroy(report));
  check(gpt_timer_destroy(timer));
}
