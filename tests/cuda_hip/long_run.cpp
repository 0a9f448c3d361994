// A day in a moment. The program links sim_host_clock, so the library's clock skips as well.
#include <catch2/generators/catch_generators.hpp>
#include <cstdlib>

#include "tests/cuda_hip/fixture.hpp"

using namespace test;

namespace {

constexpr int64_t minutes = 60 * seconds;
constexpr int64_t day = minutes * 60 * 24;

// Checks the point's timestamp against the simulator's truth, and gives its error bound.
int64_t bound_that_holds(gpt_point point) {
  void* event = nullptr;
  int64_t ns = 0;
  int64_t error_ns = 0;
  REQUIRE_OK(gpt_wait(point, -1));
  REQUIRE_OK(gpt_timestamp_ns(point, &ns, &error_ns));
  REQUIRE_OK(gpt_point_native(point, &event));
  REQUIRE(std::abs(ns - gpusim_event_host_ns(event)) <= error_ns);
  return error_ns;
}

}  // namespace

SIMULATED_CASE("kernels never appear before their launch, through a day of drift") {
  gpusim_set_drift_ppm(GENERATE(100, -100));
  const Pair pair(backend, stream);
  const int64_t began_ns = gpt_now_ns();
  int readings = 0;
  int tight_readings = 0;
  for (; gpt_now_ns() - began_ns < day; ++readings) {
    gpusim_run_clock_forward(1 * minutes);
    REQUIRE_OK(gpt_record(pair.start));
    if (bound_that_holds(pair.start) < 1 * ms) ++tight_readings;
  }
  // From the first anchor alone the bound would end at a minute. A busy host widens only a few.
  CHECK(tight_readings > readings / 2);
}

SIMULATED_CASE("a point that is read a day late has a bound that still holds") {
  gpusim_set_drift_ppm(GENERATE(100, -100));
  const Pair pair(backend, stream);
  gpusim_run_clock_forward(day / 2);
  REQUIRE_OK(gpt_record(pair.start));
  gpusim_run_clock_forward(day);
  CHECK(bound_that_holds(pair.start) > 1 * seconds);
}

SIMULATED_CASE("times do not coarsen as the process ages") {
  const Pair pair(backend, stream);
  CHECK(pair.time(stream, 7'001) == 7'001);
  gpusim_run_clock_forward(day);
  CHECK(pair.time(stream, 7'001) == 7'001);
}
