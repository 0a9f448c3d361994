// What the first timer on a context finds out about its clock.
#include <catch2/generators/catch_generators.hpp>

#include "tests/cuda_hip/fixture.hpp"

using namespace test;

SIMULATED_CASE("the resolution is the clock's own step, or the vendor's figure if that is more") {
  const int64_t step_ns = GENERATE(1, 32, 1024, 1500, 4096, 32'768);
  gpusim_set_clock_step_ns(step_ns);
  gpusim_set_record_cost_ns(GENERATE(0, 2000));
  const int64_t stated_ns = is_cuda() ? 500 : 1000;
  CHECK(Timer(backend, stream).info().resolution_ns == std::max(step_ns, stated_ns));
}

SIMULATED_CASE("slow records are not taken for a coarse clock") {
  gpusim_set_record_cost_ns(2000 * us);
  CHECK(Timer(backend, stream).info().resolution_ns <= 50 * us);
}

SIMULATED_CASE("a device whose events contradict the host clock is refused, until they agree") {
  // Far beyond what a stalled host could excuse.
  gpusim_set_stamp_noise_ns(1 * seconds);
  gpt_timer timer{};
  REQUIRE_ERROR(gpt_timer_create(backend, stream, &timer), GPT_ERROR_UNRELIABLE_DEVICE,
                "confidential computing");
  gpusim_set_stamp_noise_ns(0);
  CHECK(Pair(backend, stream).time(stream, 9 * us) == 9 * us);
}
