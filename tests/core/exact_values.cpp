#include <catch2/generators/catch_generators.hpp>
#include <chrono>
#include <random>
#include <thread>

#include "tests/scripted/fixture.hpp"

using namespace test;
using scripted::Context;

TEST_CASE("an interval is exact from a nanosecond to a month") {
  Scripted device;
  for (const int64_t ns :
       {int64_t{0}, int64_t{1}, 1500 * us, 3600 * seconds + 1, 2'600'000 * seconds + 1}) {
    CHECK(device.measure(ns) == ns);
  }
}

TEST_CASE("reversed stamps keep their sign") {
  CHECK(Scripted().measure(-1780 * us) == -1780 * us);
}

TEST_CASE("stamps near the top of 64 bits lose nothing, and may wrap") {
  Scripted device([](Context& context) { context.first_tick = UINT64_MAX - 1000; });
  CHECK(device.measure(3) == 3);
  CHECK(device.measure(2001) == 2001);
}

TEST_CASE("42 ms across a wrap of the counter does not read as minus two hours") {
  Scripted device([](Context& context) {
    context.traits.tick_ns = 1000.0 / 12;
    context.traits.valid_bits = 36;
    context.first_tick = (uint64_t{1} << 36) - 1000;
  });
  CHECK(device.measure(42 * ms) == 42 * ms);
}

TEST_CASE("any interval below half a turn survives a narrow counter, in either direction") {
  Scripted device([](Context& context) {
    context.traits.tick_ns = 4;
    context.traits.valid_bits = 36;
  });
  std::mt19937_64 random(1);
  std::uniform_int_distribution<int64_t> ticks(0, int64_t{1} << 34);
  for (int round = 0; round < 200; ++round) {
    const int64_t ns = 4 * ticks(random);
    REQUIRE(device.measure(ns) == ns);
    REQUIRE(elapsed_ns(device.stop, device.start) == -ns);
  }
}

TEST_CASE("whole turns of a narrow counter come from the host clock") {
  // It turns every 537 ms.
  Scripted device([](Context& context) {
    context.follows_host = true;
    context.traits.valid_bits = 29;
  });

  SECTION("marks placed over a turn apart") {
    const int64_t before_ns = gpt_now_ns();
    REQUIRE_OK(gpt_record(device.start));
    std::this_thread::sleep_for(std::chrono::milliseconds(600));
    REQUIRE_OK(gpt_record(device.stop));
    const int64_t ns = elapsed_ns(device.start, device.stop);
    CHECK(ns >= 600 * ms);
    CHECK(ns <= gpt_now_ns() - before_ns);
  }
  SECTION("marks placed together around work of over half a turn") {
    device.stream.hold();
    device.record_around(400 * ms);
    device.stream.release();
    CHECK(elapsed_ns(device.start, device.stop) == 400 * ms);
    CHECK(elapsed_ns(device.stop, device.start) == -400 * ms);
  }
}

TEST_CASE("a timestamp's bound holds on a drifting clock, read early or late") {
  Scripted device([](Context& context) {
    context.follows_host = true;
    context.drift_ppm = 500;
  });
  for (const int delay_ms : {0, 3, 15, 60}) {
    const int64_t before_ns = gpt_now_ns();
    REQUIRE_OK(gpt_record(device.start));
    const int64_t after_ns = gpt_now_ns();
    std::this_thread::sleep_for(std::chrono::milliseconds(delay_ms));
    int64_t ns = 0;
    int64_t error_ns = 0;
    REQUIRE_OK(gpt_timestamp_ns(device.start, &ns, &error_ns));
    CHECK(ns + error_ns >= before_ns);
    CHECK(ns - error_ns <= after_ns);
  }
}

TEST_CASE("a counter of unknown width gives no interval that could hide a turn") {
  const bool is_wide = GENERATE(true, false);
  Context context;
  context.follows_host = true;
  context.traits.shortest_turn_ns = 100 * ms;
  if (is_wide) context.first_tick = 86'400 * seconds;
  scripted::Stream stream(context);
  const Timer timer("scripted", &stream);
  const Point start(timer);
  const Point stop(timer);
  // As 30 ms reads after 130 on a counter that turns every 100.
  stream.hold();
  REQUIRE_OK(gpt_record(start));
  stream.advance(30 * ms);
  REQUIRE_OK(gpt_record(stop));
  stream.release();
  std::this_thread::sleep_for(std::chrono::milliseconds(130));
  int64_t ns = 0;
  if (is_wide) {
    CHECK(elapsed_ns(start, stop) == 30 * ms);
  } else {
    REQUIRE_ERROR(gpt_elapsed_ns(start, stop, &ns), GPT_ERROR_BAD_TIMESTAMP, "may wrap");
  }
}

TEST_CASE("stamps that were floats serve only intervals that are long beside their step") {
  Scripted device([](Context& context) {
    context.traits.resolution_ns = 1000;
    context.traits.stamps_were_floats = true;
  });
  CHECK(device.measure(5 * us) == 5 * us);
  device.stream.advance(3600 * seconds);
  CHECK(device.measure(20 * ms) == 20 * ms);
  device.record_around(5 * us);
  int64_t ns = 0;
  int64_t error_ns = 0;
  REQUIRE_ERROR(gpt_elapsed_ns(device.start, device.stop, &ns), GPT_ERROR_BAD_TIMESTAMP, "250 us");
  REQUIRE_OK(gpt_timestamp_ns(device.stop, &ns, &error_ns));
  CHECK(error_ns >= 250 * us);
}
