// Exits with a trace running, regions unread and the timer alive, after destroying the device.
#include <cstdlib>

#include "tests/vulkan/shim.hpp"

int main() {
  static test::Shim shim;
  static int calls_at_the_end = 0;
  // Registered first, so it runs after the library's handlers.
  std::atexit([] { std::_Exit(shim.calls == calls_at_the_end ? 0 : 1); });

  example::Gpu gpu;
  gpt_vulkan_target target = test::Shim::wrap(gpu.target());
  gpt_timer timer{};
  gpt_region region{};
  VkCommandBuffer commands = gpu.allocate();
  example::Gpu::begin(commands);
  const bool recorded = gpt_trace_start("vulkan-exit-trace.json") == GPT_OK &&
                        gpt_timer_create("vulkan", &target, &timer) == GPT_OK &&
                        gpt_region_begin_on(timer, "unread", commands, &region) == GPT_OK &&
                        gpt_region_end(region) == GPT_OK;
  calls_at_the_end = recorded ? shim.calls.load() : -1;
}
