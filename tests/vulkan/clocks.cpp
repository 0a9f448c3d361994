// Periods and counter widths that lavapipe does not have.
#include <catch2/generators/catch_generators.hpp>
#include <chrono>
#include <thread>

#include "tests/vulkan/fixture.hpp"

using namespace test;

namespace {

void sleep_ns(int64_t ns) { std::this_thread::sleep_for(std::chrono::nanoseconds(ns)); }

struct Bracket {
  int64_t before_ns;
  int64_t after_ns;
};

Bracket run_timed(const CheckedGpu& gpu, VkCommandBuffer commands) {
  const int64_t before_ns = gpt_now_ns();
  gpu.run(commands);
  return {before_ns, gpt_now_ns()};
}

VkCommandBuffer holding(const CheckedGpu& gpu, gpt_point point) {
  VkCommandBuffer commands = gpu.begin();
  REQUIRE_OK(gpt_record_on(point, commands));
  return commands;
}

void require_interval(int64_t ns, Bracket start, Bracket stop) {
  constexpr int64_t rounding_ns = 100;
  CHECK(ns >= stop.before_ns - start.after_ns - rounding_ns);
  CHECK(ns <= stop.after_ns - start.before_ns + rounding_ns);
}

}  // namespace

VULKAN_CASE("42 ms does not read as minus two hours when the counter wraps") {
  shim.period_ns = GENERATE(1.0F, 0.25F, 52.0833F, 83.3333F);
  shim.valid_bits = GENERATE(36, 64);
  const Timer timer("vulkan", &target);
  const Point start(timer);
  const Point stop(timer);
  const Bracket first = run_timed(gpu, holding(gpu, start));
  sleep_ns(2 * ms);
  shim.zero_at_ns = gpt_now_ns();
  sleep_ns(2 * ms);
  const Bracket second = run_timed(gpu, holding(gpu, stop));

  CHECK(timer.info().resolution_ns == shim.period_ns);
  require_interval(elapsed_ns(start, stop), first, second);
  CHECK(elapsed_ns(stop, start) == -elapsed_ns(start, stop));
}

VULKAN_CASE("a query that is available with a zero has not been written yet") {
  const Timer timer("vulkan", &target);
  const Point start(timer);
  const Point stop(timer);
  const Bracket first = run_timed(gpu, holding(gpu, start));
  REQUIRE(gpt_query(start) == GPT_OK);
  const Bracket second = run_timed(gpu, holding(gpu, stop));
  shim.gives_zeros = true;
  CHECK(gpt_query(stop) == GPT_NOT_READY);
  shim.gives_zeros = false;
  require_interval(elapsed_ns(start, stop), first, second);
}

VULKAN_CASE("timestamps stay on the host's timeline across a wrap") {
  shim.period_ns = 52.0833F;
  shim.valid_bits = 36;
  shim.zero_at_ns = gpt_now_ns() + 15 * ms;
  const Timer timer("vulkan", &target);
  const Point point(timer);
  for (int64_t now_ns = 0; now_ns < shim.zero_at_ns + 15 * ms; sleep_ns(1 * ms)) {
    const Bracket ran = run_timed(gpu, holding(gpu, point));
    require_reached_between(point, ran.before_ns, ran.after_ns);
    now_ns = ran.after_ns;
  }
}

VULKAN_CASE("a command buffer that waits over half a turn of the counter does not gain a turn") {
  shim.valid_bits = 36;
  // The host can tell the turns apart only if it sees less than one, so a slow try is repeated.
  for (int64_t turn_ns = 50 * ms;; turn_ns *= 2) {
    shim.period_ns = static_cast<float>(turn_ns) / 0x1p36F;
    const Timer timer("vulkan", &target);
    const Point start(timer);
    const Point stop(timer);
    const int64_t began_ns = gpt_now_ns();
    VkCommandBuffer early = holding(gpu, start);
    sleep_ns(turn_ns * 6 / 10);
    VkCommandBuffer late = holding(gpu, stop);
    const Bracket first = run_timed(gpu, early);
    const Bracket second = run_timed(gpu, late);
    const int64_t ns = elapsed_ns(start, stop);
    if (gpt_now_ns() - began_ns > turn_ns * 9 / 10) continue;
    require_interval(ns, first, second);
    break;
  }
}
