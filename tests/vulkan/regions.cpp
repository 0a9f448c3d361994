#include <array>

#include "tests/support/reports.hpp"
#include "tests/vulkan/fixture.hpp"

using namespace test;

namespace {

void record_region(gpt_timer timer, const char* name, VkCommandBuffer commands) {
  gpt_region region{};
  REQUIRE_OK(gpt_region_begin_on(timer, name, commands, &region));
  REQUIRE_OK(gpt_region_end(region));
}

}  // namespace

VULKAN_CASE("regions nest and lap in a command buffer, over frames in flight") {
  const Timer timer("vulkan", &target);
  const std::array frames{gpu->allocate(), gpu->allocate(), gpu->allocate()};
  for (size_t number = 0; number < 100 + 2; ++number) {
    if (number < 100) {
      VkCommandBuffer commands = frames[number % 3];
      gpt_region frame{};
      gpt_region pass{};
      Gpu::begin(commands);
      REQUIRE_OK(gpt_region_begin_on(timer, "frame", commands, &frame));
      REQUIRE_OK(gpt_region_begin_on(timer, "first", commands, &pass));
      gpu->dispatch(commands, 1);
      REQUIRE_OK(gpt_region_lap(pass, "second", &pass));
      gpu->dispatch(commands, 1);
      REQUIRE_OK(gpt_region_end(pass));
      REQUIRE_OK(gpt_region_end(frame));
    }
    if (number >= 2) gpu.run(frames[(number - 2) % 3]);
  }
  const Report report = Report::of(timer);
  REQUIRE(report.counts() == "frame=100 frame/first=100 frame/second=100");
  CHECK(report.row({"frame", "first"}).min_ns > 0);
  CHECK(report.row({"frame"}).total_ns >=
        report.row({"frame", "first"}).total_ns + report.row({"frame", "second"}).total_ns);
  CHECK(report.info().dropped == 0);
}

VULKAN_CASE("a region without a command buffer is refused, and one can end in a later one") {
  const Timer timer("vulkan", &target);
  gpt_region region{};
  REQUIRE_ERROR(gpt_region_begin(timer, "lost", &region), GPT_ERROR_INVALID_ARGUMENT,
                "gpt_region_begin_on");
  VkCommandBuffer first = gpu.begin();
  REQUIRE_OK(gpt_region_begin_on(timer, "across", first, &region));
  gpu.run(first);
  VkCommandBuffer second = gpu.begin();
  REQUIRE_ERROR(gpt_region_end_on(region, nullptr), GPT_ERROR_INVALID_ARGUMENT, "command buffer");
  REQUIRE_OK(gpt_region_end_on(region, second));
  gpu.run(second);
  CHECK(Report::of(timer).row({"across"}).count == 1);
}

VULKAN_CASE("discarded regions are counted, and hold up neither the report nor later regions") {
  // So long that a wait for the discarded ones would time the test out.
  target.longest_wait_ms = 1'000'000;
  const Timer timer("vulkan", &target);
  VkCommandBuffer dropped = gpu.begin();
  VkCommandBuffer kept = gpu.begin();
  for (int count = 0; count < 50; ++count) record_region(timer, "dropped", dropped);
  record_region(timer, "kept", kept);
  gpu.run(kept);
  CHECK(Report::of(timer, GPT_REPORT_NO_WAIT).row({"kept"}).count == 1);

  REQUIRE_OK(gpt_vulkan_discard(timer, dropped));
  const Report report = Report::of(timer);
  CHECK(report.row({"dropped"}).dropped_by[GPT_DROP_UNFINISHED] == 50);
  CHECK(report.info().fault == std::string());
}

VULKAN_CASE("a report gives up on regions that are never submitted") {
  target.longest_wait_ms = 30;
  const Timer timer("vulkan", &target);
  VkCommandBuffer commands = gpu.begin();
  for (int count = 0; count < 50; ++count) record_region(timer, "forgotten", commands);
  CHECK(Report::of(timer).row({"forgotten"}).dropped_by[GPT_DROP_UNFINISHED] == 50);
  REQUIRE_OK(gpt_vulkan_discard(timer, commands));
}

VULKAN_CASE("finished regions are read when the timer is destroyed, and the device is let go") {
  Report::of_process(GPT_REPORT_RESET);
  {
    const Timer timer("vulkan", &target);
    VkCommandBuffer commands = gpu.begin();
    record_region(timer, "last frame", commands);
    gpu.run(commands);
  }
  CHECK(shim.live_pools == 0);
  const int calls = shim.calls;
  CHECK(Report::of_process().row({"last frame"}).count == 1);
  CHECK(shim.calls == calls);
}

VULKAN_CASE("regions nest by command buffer, when one thread records two") {
  const Timer timer("vulkan", &target);
  VkCommandBuffer first = gpu.begin();
  VkCommandBuffer second = gpu.begin();
  gpt_region draw{};
  gpt_region upload{};
  REQUIRE_OK(gpt_region_begin_on(timer, "draw", first, &draw));
  REQUIRE_OK(gpt_region_begin_on(timer, "upload", second, &upload));
  record_region(timer, "sky", first);
  record_region(timer, "mesh", second);
  REQUIRE_OK(gpt_region_end(upload));
  REQUIRE_OK(gpt_region_end(draw));
  gpu.run(first);
  gpu.run(second);
  CHECK(Report::of(timer).counts() == "draw=1 draw/sky=1 upload=1 upload/mesh=1");
}

VULKAN_CASE("regions read no query while they open and end, where a read waits for the queue") {
  const Timer timer("vulkan", &target);
  for (int count = 0; count < 300; ++count) {
    VkCommandBuffer commands = gpu.begin();
    record_region(timer, "frame", commands);
    gpu.run(commands);
  }
  CHECK(shim.reads == 0);
  CHECK(Report::of(timer).counts() == "frame=300");
}

VULKAN_CASE("a dropped command buffer that a later one overtook costs no wait and no pool") {
  target.longest_wait_ms = 1'000'000;
  {
    const Timer timer("vulkan", &target);
    record_region(timer, "dropped", gpu.begin());
    VkCommandBuffer kept = gpu.begin();
    record_region(timer, "kept", kept);
    gpu.run(kept);
    const Report report = Report::of(timer);
    CHECK(report.counts() == "kept=1");
    CHECK(report.info().pending == 1);
  }
  CHECK(shim.live_pools == 0);
}

UNVALIDATED_VULKAN_CASE("a report counts a submission that was made without recording afresh") {
  const Timer timer("vulkan", &target);
  VkCommandBuffer commands = gpu.begin();
  record_region(timer, "frame", commands);
  gpu.run(commands);
  for (uint64_t again = 0; again < 3; ++again) {
    const gpt_report_row row = Report::of(timer).row({"frame"});
    CHECK(row.count == 1);
    CHECK(row.dropped_by[GPT_DROP_CAPTURE] == again);
    gpu->submit(commands);
    must(vkQueueWaitIdle(gpu->queue));
  }
}
