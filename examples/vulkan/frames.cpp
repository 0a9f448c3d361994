// Times two compute passes over many frames, three of them in flight, and writes a trace.
#include <gputimer.h>

#include <array>
#include <cstdio>

#include "gpu.hpp"

using example::check;
using example::Gpu;
using example::must;

namespace {

void record_frame(Gpu& gpu, gpt_timer timer, VkCommandBuffer commands) {
  gpt_region frame{};
  gpt_region pass{};
  check(gpt_region_begin_on(timer, "frame", commands, &frame));
  check(gpt_region_begin_on(timer, "simulate", commands, &pass));
  gpu.dispatch(commands, 96);
  check(gpt_region_lap(pass, "filter", &pass));
  gpu.dispatch(commands, 32);
  check(gpt_region_end(pass));
  check(gpt_region_end(frame));
}

void run_frames(Gpu& gpu, gpt_timer timer, size_t count) {
  struct Frame {
    VkCommandBuffer commands;
    VkFence done;
  };
  std::array<Frame, 3> in_flight{};
  const VkFenceCreateInfo signaled{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, nullptr,
                                   VK_FENCE_CREATE_SIGNALED_BIT};
  for (Frame& frame : in_flight) {
    frame.commands = gpu.allocate();
    must(vkCreateFence(gpu.device, &signaled, nullptr, &frame.done));
  }

  for (size_t number = 0; number < count; ++number) {
    const Frame& frame = in_flight[number % in_flight.size()];
    must(vkWaitForFences(gpu.device, 1, &frame.done, VK_TRUE, UINT64_MAX));
    must(vkResetFences(gpu.device, 1, &frame.done));
    Gpu::begin(frame.commands);
    record_frame(gpu, timer, frame.commands);
    must(vkEndCommandBuffer(frame.commands));
    gpu.submit(frame.commands, frame.done);
  }

  must(vkDeviceWaitIdle(gpu.device));
  for (const Frame& frame : in_flight) vkDestroyFence(gpu.device, frame.done, nullptr);
}

}  // namespace

int main() {
  Gpu gpu;
  gpt_vulkan_target target = gpu.target();
  gpt_timer timer{};
  check(gpt_timer_create("vulkan", &target, &timer));

  check(gpt_trace_start("frames.json"));
  run_frames(gpu, timer, 120);
  check(gpt_trace_stop(nullptr, nullptr));

  // Read back from the trace, which holds all that gpt_timer_report would give.
  gpt_report report{};
  const char* table = nullptr;
  check(gpt_report_load("frames.json", nullptr, nullptr, &report));
  check(gpt_report_format(report, GPT_FORMAT_TABLE, &table, nullptr));
  std::printf("%s\nOpen frames.json at https://ui.perfetto.dev\n", table);
  check(gpt_report_destroy(report));
  check(gpt_timer_destroy(timer));
}
