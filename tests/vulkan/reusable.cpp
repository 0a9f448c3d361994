// Command buffers that are recorded once and submitted many times.
#include <catch2/generators/catch_generators.hpp>

#include "tests/support/reports.hpp"
#include "tests/vulkan/fixture.hpp"

using namespace test;

namespace {

VkCommandBuffer begin_shared(const CheckedGpu& gpu, VkCommandBufferLevel level) {
  VkCommandBuffer commands = gpu->allocate(level);
  Gpu::begin(commands, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
  return commands;
}

void record_empty_regions(gpt_timer timer, VkCommandBuffer commands, int count) {
  for (gpt_region region{}; count > 0; --count) {
    REQUIRE_OK(gpt_region_begin_on(timer, "empty", commands, &region));
    REQUIRE_OK(gpt_region_end(region));
  }
}

}  // namespace

VULKAN_CASE("every submission of a reusable command buffer is measured") {
  const bool is_secondary = GENERATE(false, true);
  target.host_query_reset = target.max_views = GENERATE(0, 1);
  if (!target.host_query_reset) shim.hidden_calls = {"vkResetQueryPool"};
  const Timer timer("vulkan", &target);
  VkCommandBuffer primary = begin_shared(gpu, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  VkCommandBuffer commands =
      is_secondary ? begin_shared(gpu, VK_COMMAND_BUFFER_LEVEL_SECONDARY) : primary;
  gpt_region solve{};
  gpt_region pass{};
  REQUIRE_OK(gpt_vulkan_begin_reusable(timer, commands, 0));
  REQUIRE_OK(gpt_region_begin_on(timer, "solve", commands, &solve));
  REQUIRE_OK(gpt_region_begin_on(timer, "first", commands, &pass));
  gpu->dispatch(commands, 1);
  REQUIRE_OK(gpt_region_lap(pass, "second", &pass));
  gpu->dispatch(commands, 1);
  REQUIRE_OK(gpt_region_end(pass));
  REQUIRE_OK(gpt_region_end(solve));
  REQUIRE_ERROR(gpt_record_on(Point(timer), commands), GPT_ERROR_CAPTURING, "use a region");
  REQUIRE_OK(gpt_vulkan_end_reusable(timer, commands));
  if (is_secondary) {
    must(vkEndCommandBuffer(commands));
    vkCmdExecuteCommands(primary, 1, &commands);
  }
  must(vkEndCommandBuffer(primary));

  const int64_t before_ns = gpt_now_ns();
  for (int count = 0; count < 20; ++count) {
    gpu->submit(primary);
    // The layer of SDK 1.3.239 aborts on a secondary with queries that is queued twice at once.
    if (is_secondary) must(vkQueueWaitIdle(gpu->queue));
  }
  must(vkQueueWaitIdle(gpu->queue));
  const int64_t bracket_ns = gpt_now_ns() - before_ns;
  const Report report = Report::of(timer);
  REQUIRE(report.counts() == "solve=20 solve/first=20 solve/second=20");
  const gpt_report_row row = report.row({"solve"});
  CHECK(row.replayed == 20);
  CHECK(row.min_ns > 0);
  CHECK(row.min_ns < row.max_ns);
  CHECK(row.total_ns <= bracket_ns);
  CHECK(row.self_ns == row.total_ns - report.row({"solve", "first"}).total_ns -
                           report.row({"solve", "second"}).total_ns);
  CHECK(report.info().dropped == 0);
  CHECK(shim.reads == 0);
}

VULKAN_CASE("a reusable command buffer can be recorded again, and counts what has no room") {
  const Timer timer("vulkan", &target);
  VkCommandBuffer commands = gpu->allocate();
  for (const uint32_t room : {40, 40, 2}) {
    Gpu::begin(commands);
    REQUIRE_OK(gpt_step_begin(timer, room));
    REQUIRE_OK(gpt_vulkan_begin_reusable(timer, commands, room));
    record_empty_regions(timer, commands, 40);
    REQUIRE_OK(gpt_vulkan_end_reusable(timer, commands));
    gpu.run(commands);
    REQUIRE_OK(gpt_step_end(timer));
    const gpt_report_row row = Report::next_step(timer).row({"empty"});
    CHECK(row.count == room);
    CHECK(row.dropped_by[GPT_DROP_CAPTURE] == 40 - room);
  }
  REQUIRE_OK(gpt_vulkan_discard(timer, commands));
  CHECK(shim.live_pools == 0);
}

VULKAN_CASE("mistakes with reusable command buffers are refused with the cure") {
  target.host_query_reset = 0;
  const Timer timer("vulkan", &target);
  VkCommandBuffer commands = gpu.begin();
  gpt_region region{};
  REQUIRE_ERROR(gpt_region_begin_on(timer, "frame", commands, &region), GPT_ERROR_UNSUPPORTED,
                "gpt_vulkan_begin_reusable");
  REQUIRE_ERROR(gpt_vulkan_end_reusable(timer, commands), GPT_ERROR_INVALID_STATE, "first");
  REQUIRE_ERROR(gpt_vulkan_begin_reusable(timer, nullptr, 0), GPT_ERROR_INVALID_ARGUMENT, "null");
  REQUIRE_ERROR(gpt_vulkan_begin_reusable(timer, commands, 4097), GPT_ERROR_INVALID_ARGUMENT,
                "4096");
}

UNVALIDATED_VULKAN_CASE("submissions that the ring could not hold are counted") {
  target.max_views = 1;
  const Timer timer("vulkan", &target);
  VkCommandBuffer commands = begin_shared(gpu, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  REQUIRE_OK(gpt_vulkan_begin_reusable(timer, commands, 1000));
  record_empty_regions(timer, commands, 1000);
  REQUIRE_OK(gpt_vulkan_end_reusable(timer, commands));
  must(vkEndCommandBuffer(commands));
  for (int count = 0; count < 140; ++count) gpu->submit(commands);
  must(vkQueueWaitIdle(gpu->queue));
  const gpt_report_row row = Report::of(timer).row({"empty"});
  CHECK(row.dropped > 0);
  CHECK(row.count + row.dropped_by[GPT_DROP_BACKLOG] == 140'000);
}
