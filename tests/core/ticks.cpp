#include "core/platform/ticks.hpp"

#include <catch2/catch_test_macros.hpp>

TEST_CASE("the performance counter converts exactly after ten years of uptime") {
  constexpr int64_t ten_years_s = 315'360'000;
  CHECK(gpt::ticks_to_ns(ten_years_s * 10'000'000 + 7, 10'000'000) ==
        ten_years_s * 1'000'000'000 + 700);
  CHECK(gpt::ticks_to_ns(ten_years_s * 3'000'000'000 + 2'999'999'997, 3'000'000'000) ==
        ten_years_s * 1'000'000'000 + 999'999'999);
}
