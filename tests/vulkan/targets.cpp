// Making a timer, and what happens when Vulkan's calls fail.
#include <catch2/generators/catch_generators.hpp>

#include "tests/vulkan/fixture.hpp"

using namespace test;

namespace {

gpt_status create(void* target, const char* name = "vulkan") {
  gpt_timer timer{};
  const gpt_status status = gpt_timer_create(name, target, &timer);
  gpt_timer_destroy(timer);
  return status;
}

}  // namespace

VULKAN_CASE("a target that is incomplete, or is something else, is refused by name") {
  REQUIRE_ERROR(create(nullptr), GPT_ERROR_INVALID_ARGUMENT, "gpt_vulkan_target*");
  REQUIRE_ERROR(create(&target, "vulkan:0"), GPT_ERROR_INVALID_ARGUMENT, "no number");
  REQUIRE_ERROR(create(gpu->queue), GPT_ERROR_INVALID_ARGUMENT, "not a gpt_vulkan_target");
  const auto with = [&](auto field, auto value) {
    gpt_vulkan_target changed = target;
    changed.*field = value;
    return create(&changed);
  };
  using Target = gpt_vulkan_target;
  constexpr gpt_status invalid = GPT_ERROR_INVALID_ARGUMENT;
  REQUIRE_ERROR(with(&Target::size, 0), invalid, "sizeof(gpt_vulkan_target)");
  REQUIRE_ERROR(with(&Target::get_instance_proc_addr, nullptr), invalid, "get_instance_proc_addr");
  REQUIRE_ERROR(with(&Target::instance, nullptr), invalid, "s instance is null");
  REQUIRE_ERROR(with(&Target::physical_device, nullptr), invalid, "physical_device is null");
  REQUIRE_ERROR(with(&Target::device, nullptr), invalid, "s device is null");
  REQUIRE_ERROR(with(&Target::queue_family, 99), invalid, "no queue family 99");
  REQUIRE_OK(create(&target));
}

VULKAN_CASE("a device or queue family that lacks something is refused with the cure") {
  shim.valid_bits = 0;
  REQUIRE_ERROR(create(&target), GPT_ERROR_NO_PROFILING, "timestampValidBits");
  shim.period_ns = 0;
  REQUIRE_ERROR(create(&target), GPT_ERROR_NO_PROFILING, "timestampPeriod");
  shim.hidden_calls = {"vkResetQueryPool"};
  REQUIRE_ERROR(create(&target), GPT_ERROR_UNSUPPORTED, "VK_EXT_host_query_reset");
}

VULKAN_CASE("without calibrated timestamps there are intervals but no timestamps") {
  if (GENERATE(false, true)) {
    shim.hidden_calls = {"vkGetCalibratedTimestampsEXT"};
  } else {
    shim.has_device_clock = false;
  }
  const Timer timer("vulkan", &target);
  const Point start(timer);
  const Point stop(timer);
  VkCommandBuffer commands = gpu.begin();
  record(commands, start, stop);
  gpu.run(commands);
  CHECK(timer.info().capabilities == GPT_CAN_RECORD_ON);
  CHECK(elapsed_ns(start, stop) > 0);
  int64_t ns = 0;
  REQUIRE_ERROR(gpt_timestamp_ns(stop, &ns, nullptr), GPT_ERROR_UNSUPPORTED, "host");
}

VULKAN_CASE("a record needs a command buffer, and a discard needs a Vulkan timer") {
  const Timer timer("vulkan", &target);
  const Point point(timer);
  REQUIRE_ERROR(gpt_record(point), GPT_ERROR_INVALID_ARGUMENT, "gpt_record_on");
  REQUIRE_ERROR(gpt_record_on(point, nullptr), GPT_ERROR_INVALID_ARGUMENT, "command buffer");
  REQUIRE_ERROR(gpt_vulkan_discard(Timer("cpu"), nullptr), GPT_ERROR_UNSUPPORTED, "vulkan");
  REQUIRE_OK(gpt_vulkan_discard(timer, gpu->allocate()));
}

VULKAN_CASE("the device list has the device that a timer reports") {
  size_t count = 0;
  REQUIRE_OK(gpt_device_count(&count));
  const std::string name = Timer("vulkan", &target).info().device_name;
  int found = 0;
  for (size_t index = 0; index < count; ++index) {
    gpt_device_info info{};
    info.size = sizeof info;
    REQUIRE_OK(gpt_device_get(index, &info));
    found += info.device == std::string("vulkan") && info.name == name && info.status == GPT_OK;
  }
  CHECK(found == 1);
}

VULKAN_CASE("each Vulkan call can fail in turn, with a clear error, no wrong time and no leak") {
  shim.failure = GENERATE(VK_ERROR_OUT_OF_DEVICE_MEMORY, VK_ERROR_DEVICE_LOST, VK_ERROR_UNKNOWN);
  VkCommandBuffer commands = gpu->allocate();
  int failed_runs = 0;
  const auto worked = [&](gpt_status status) {
    if (status == GPT_OK) return true;
    INFO(describe(status));
    REQUIRE(status < 0);
    REQUIRE(status != GPT_ERROR_INTERNAL);
    REQUIRE(std::string_view(gpt_last_error()).find("; ") != std::string_view::npos);
    ++failed_runs;
    return false;
  };

  for (shim.failing_call = 1; shim.failing_call == 1 || shim.calls >= shim.failing_call - 1;
       ++shim.failing_call) {
    CAPTURE(shim.failing_call);
    shim.calls = 0;
    gpt_timer timer{};
    if (!worked(gpt_timer_create("vulkan", &target, &timer))) continue;
    const Point start(timer);
    const Point stop(timer);
    const Point unread(timer);
    for (int frame = 0; frame < 3; ++frame) {
      Gpu::begin(commands);
      const bool recorded = worked(gpt_record_on(start, commands)) &&
                            worked(gpt_record_on(stop, commands)) &&
                            (frame > 0 || worked(gpt_record_on(unread, commands)));
      const int64_t before_ns = gpt_now_ns();
      gpu.run(commands);
      const int64_t after_ns = gpt_now_ns();
      int64_t ns = -1;
      if (!recorded || !worked(gpt_elapsed_ns(start, stop, &ns))) continue;
      CHECK((ns >= 0 && ns <= after_ns - before_ns));
      int64_t error_ns = 0;
      if (worked(gpt_timestamp_ns(stop, &ns, &error_ns)))
        CHECK((ns + error_ns >= before_ns && ns - error_ns <= after_ns));
    }
    if (!worked(gpt_vulkan_discard(timer, commands)))
      REQUIRE_OK(gpt_vulkan_discard(timer, commands));
    REQUIRE_OK(gpt_timer_destroy(timer));
    REQUIRE(shim.live_pools == 0);
  }
  CHECK(failed_runs >= 12);
}
