// Everything that an application can do with a command buffer that holds points.
#include <array>
#include <catch2/generators/catch_generators.hpp>
#include <deque>
#include <random>
#include <utility>

#include "tests/vulkan/fixture.hpp"

using namespace test;

VULKAN_CASE("a reused query never yields an old value, with frames in flight") {
  struct Frame {
    VkCommandBuffer commands;
    Point start;
    Point stop;
  };
  const Timer timer("vulkan", &target);
  const auto make = [&] { return Frame{gpu->allocate(), Point(timer), Point(timer)}; };
  const std::array<Frame, 3> frames{make(), make(), make()};
  for (size_t number = 0; number < 600; ++number) {
    const Frame& recording = frames[number % 3];
    Gpu::begin(recording.commands);
    record(recording.commands, recording.start, recording.stop);
    REQUIRE_NOT_READY(gpt_query(recording.start));
    REQUIRE_NOT_READY(gpt_query(recording.stop));
    if (number < 2) continue;

    const Frame& oldest = frames[(number - 2) % 3];
    const int64_t before_ns = gpt_now_ns();
    gpu.run(oldest.commands);
    require_reached_between(oldest.start, before_ns, gpt_now_ns());
  }
  CHECK(shim.live_pools == 1);
  REQUIRE_OK(gpt_vulkan_discard(timer, nullptr));
}

VULKAN_CASE("a point that is read late keeps its time while its query is reused") {
  const Timer timer("vulkan", &target);
  const Point kept(timer);
  const Point busy(timer);
  VkCommandBuffer commands = gpu.begin();
  REQUIRE_OK(gpt_record_on(kept, commands));
  const int64_t before_ns = gpt_now_ns();
  gpu.run(commands);
  const int64_t after_ns = gpt_now_ns();
  for (int frame = 0; frame < 100; ++frame) {
    Gpu::begin(commands);
    for (int mark = 0; mark < 50; ++mark) gpt_record_on(busy, commands);
    gpu.run(commands);
  }
  require_reached_between(kept, before_ns, after_ns);
}

VULKAN_CASE(
    "a wait on a command buffer that is never submitted ends, and a late one still counts") {
  target.longest_wait_ms = 30;
  const Timer timer("vulkan", &target);
  const Point start(timer);
  const Point stop(timer);
  VkCommandBuffer commands = gpu.begin();
  record(commands, start, stop);
  int64_t ns = 0;
  REQUIRE_ERROR(gpt_elapsed_ns(start, stop, &ns), GPT_ERROR_INVALID_STATE, "submit");
  gpu.run(commands);
  CHECK(elapsed_ns(start, stop) > 0);
}

VULKAN_CASE("a discarded command buffer's points fail at once, and finished ones keep their time") {
  const Timer timer("vulkan", &target);
  const Point start(timer);
  const Point stop(timer);
  const Point lost(timer);
  VkCommandBuffer commands = gpu.begin();
  record(commands, start, stop);
  gpu.run(commands);
  Gpu::begin(commands);
  REQUIRE_OK(gpt_record_on(lost, commands));
  REQUIRE_OK(gpt_vulkan_discard(timer, commands));
  REQUIRE_ERROR(gpt_wait(lost, -1), GPT_ERROR_NOT_RECORDED, "discarded");
  CHECK(elapsed_ns(start, stop) > 0);
}

VULKAN_CASE("a command buffer that is begun afresh shows by itself that it was discarded") {
  const Timer timer("vulkan", &target);
  const Point lost(timer);
  const Point later(timer);
  VkCommandBuffer commands = gpu.begin();
  REQUIRE_OK(gpt_record_on(lost, commands));
  must(vkEndCommandBuffer(commands));
  for (int frame = 0; frame < 2; ++frame) {
    Gpu::begin(commands);
    REQUIRE_OK(gpt_record_on(later, commands));
    gpu.run(commands);
    REQUIRE_OK(gpt_query(later));
  }
  REQUIRE_ERROR(gpt_wait(lost, -1), GPT_ERROR_NOT_RECORDED, "discarded");
}

UNVALIDATED_VULKAN_CASE("memory stays flat however command buffers are used") {
  const bool fresh_handles = GENERATE(false, true);
  const bool reads = GENERATE(false, true);
  const bool discards = GENERATE(false, true);
  CAPTURE(fresh_handles, reads, discards);
  target.max_views = 1;
  const Timer timer("vulkan", &target);
  const Point point(timer);
  VkCommandBuffer commands = gpu->allocate();
  for (int frame = 0; frame < 1500; ++frame) {
    if (fresh_handles) {
      vkFreeCommandBuffers(gpu->device, gpu->command_pool, 1, &commands);
      commands = gpu->allocate();
    }
    Gpu::begin(commands);
    for (int mark = 0; mark < 15; ++mark) gpt_record_on(point, commands);
    if (discards && frame % 3 == 0) {
      must(vkEndCommandBuffer(commands));
      if (fresh_handles) REQUIRE_OK(gpt_vulkan_discard(timer, commands));
      continue;
    }
    gpu.run(commands);
    if (reads) REQUIRE_OK(gpt_query(point));
  }
  // Without reuse there would be six.
  CHECK(shim.live_pools <= 2);
}

UNVALIDATED_VULKAN_CASE("unsubmitted command buffers meet a limit, and a discard lifts it") {
  target.max_views = 1;
  const Timer timer("vulkan", &target);
  const Point point(timer);
  VkCommandBuffer commands = gpu.begin();
  int recorded = 0;
  while (recorded < 1'000'000 && gpt_record_on(point, commands) == GPT_OK) ++recorded;
  CHECK(recorded == 262'144);
  CHECK(shim.reads < recorded / 4);
  REQUIRE_ERROR(gpt_record_on(point, commands), GPT_ERROR_LIMIT, "gpt_vulkan_discard");

  must(vkEndCommandBuffer(commands));
  REQUIRE_OK(gpt_vulkan_discard(timer, commands));
  Gpu::begin(commands);
  REQUIRE_OK(gpt_record_on(point, commands));
  gpu.run(commands);
  REQUIRE_OK(gpt_query(point));
}

// This breaks Vulkan's rules, but programs that record once and submit often will do it.
UNVALIDATED_VULKAN_CASE(
    "a command buffer that is submitted again and again spoils no other point") {
  const Timer timer("vulkan", &target);
  const Point first(timer);
  const Point point(timer);
  VkCommandBuffer repeated = gpu.begin();
  for (int mark = 0; mark < 16; ++mark) gpt_record_on(first, repeated);
  gpu.run(repeated);
  REQUIRE_OK(gpt_query(first));
  for (int frame = 0; frame < 1200; ++frame) {
    VkCommandBuffer commands = gpu.begin();
    REQUIRE_OK(gpt_record_on(point, commands));
    // It lies idle through several sweeps first.
    if (frame >= 600) gpu->submit(repeated);
    must(vkQueueWaitIdle(gpu->queue));
    REQUIRE_NOT_READY(gpt_query(point));
    gpu.run(commands);
  }
  REQUIRE_ERROR(gpt_query(first), GPT_ERROR_BAD_TIMESTAMP, "gpt_vulkan_begin_reusable");
}

UNVALIDATED_VULKAN_CASE("a start and a stop from different submissions are an error") {
  const Timer timer("vulkan", &target);
  const Point start(timer);
  const Point stop(timer);
  VkCommandBuffer commands = gpu.begin();
  record(commands, start, stop);
  gpu.run(commands);
  shim.first_late_query = 1;
  REQUIRE_OK(gpt_query(start));
  shim.first_late_query = UINT32_MAX;
  gpu->submit(commands);
  must(vkQueueWaitIdle(gpu->queue));
  REQUIRE_ERROR(gpt_query(stop), GPT_ERROR_BAD_TIMESTAMP, "submitted twice");
}

UNVALIDATED_VULKAN_CASE("a seeded mix of late, discarded and unread command buffers reads right") {
  struct Recording {
    VkCommandBuffer commands{};
    std::deque<Point> points;
    int64_t before_ns = 0;
    int64_t after_ns = 0;
  };
  const Timer timer("vulkan", &target);
  std::mt19937 random(6);
  std::array<Recording, 8> unsubmitted;
  std::deque<Recording> finished;
  std::deque<Recording> dropped;
  for (int step = 0; step < 4000; ++step) {
    Recording& chosen = unsubmitted.at(random() % unsubmitted.size());
    if (!chosen.commands) chosen.commands = gpu.begin();
    VkCommandBuffer commands = chosen.commands;
    const auto action = random() % 8;
    if (action < 5) {
      for (auto left = random() % 8; left > 0; --left) {
        REQUIRE_OK(gpt_record_on(chosen.points.emplace_back(timer), commands));
      }
      if (action == 0 && !chosen.points.empty()) REQUIRE_NOT_READY(gpt_query(chosen.points[0]));
      continue;
    }
    if (action == 5) {
      must(vkEndCommandBuffer(commands));
      if (random() % 2) REQUIRE_OK(gpt_vulkan_discard(timer, commands));
      dropped.push_back(std::exchange(chosen, {}));
    } else {
      chosen.before_ns = gpt_now_ns();
      gpu.run(commands);
      chosen.after_ns = gpt_now_ns();
      if (action == 6 && !chosen.points.empty()) REQUIRE_OK(gpt_query(chosen.points.back()));
      finished.push_back(std::exchange(chosen, {}));
    }
    if (random() % 4) Gpu::begin(chosen.commands = commands);
  }
  for (const Recording& recording : finished) {
    for (const Point& point : recording.points)
      require_reached_between(point, recording.before_ns, recording.after_ns);
  }
  for (const Recording& recording : dropped) {
    for (const Point& point : recording.points) REQUIRE(gpt_query(point) != GPT_OK);
  }
  REQUIRE_OK(gpt_vulkan_discard(timer, nullptr));
}

VULKAN_CASE(
    "a timer that is destroyed early leaves alone the queries that are still to be written") {
  VkCommandBuffer commands = gpu.begin();
  {
    const Timer timer("vulkan", &target);
    REQUIRE_OK(gpt_record_on(Point(timer), commands));
  }
  REQUIRE(shim.live_pools == 1);
  gpu.run(commands);
  vkDestroyQueryPool(gpu->device, shim.latest_pool, nullptr);
}
