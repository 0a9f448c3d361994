#include <chrono>
#include <thread>

#include "tests/conformance/fixture.hpp"

using namespace test;

CONFORMANCE_CASE("an interval covers the work and fits inside the host's view of it") {
  const int64_t before_ns = gpt_now_ns();
  record_around_work(4 * ms);
  const int64_t ns = elapsed_ns(start, stop);
  const int64_t host_ns = gpt_now_ns() - before_ns;
  CHECK(ns >= 2 * ms);
  CHECK(ns <= host_ns + host_ns / 1000);
}

CONFORMANCE_CASE("an interval reads the same every time, and backwards as its negative") {
  record_around_work(1 * ms);
  const int64_t ns = elapsed_ns(start, stop);
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  int64_t again = 0;
  REQUIRE_OK(gpt_try_elapsed_ns(start, stop, &again));
  CHECK(ns > 0);
  CHECK(again == ns);
  CHECK(elapsed_ns(stop, start) == -ns);
  CHECK(elapsed_ns(start, start) == 0);
}

CONFORMANCE_CASE("work before the start is not counted") {
  const Point earlier(timer);
  record(earlier);
  rig->launch(Lane::first, 4 * ms);
  record_around_work(1 * ms);
  CHECK(elapsed_ns(earlier, stop) - elapsed_ns(start, stop) >= 2 * ms);
}

CONFORMANCE_CASE("points can be recorded again and again") {
  for (int round = 0; round < 20; ++round) {
    record_around_work(200 * us);
    REQUIRE(elapsed_ns(start, stop) >= 100 * us);
  }
  record(start);
  CHECK(elapsed_ns(start, stop) <= 0);
}

CONFORMANCE_CASE("points of two timers on one context can be compared") {
  const Timer other(rig->device(), rig->stream(Lane::first));
  const Point theirs(other);
  record(start);
  rig->launch(Lane::first, 2 * ms);
  record(theirs);
  CHECK(elapsed_ns(start, theirs) >= 1 * ms);
}

CONFORMANCE_CASE("points of different devices are refused, with a pointer to timestamps") {
  NEEDS(features.asynchronous);
  record(start);
  int64_t ns = 7;

  const Timer cpu("cpu");
  const Point on_cpu(cpu);
  REQUIRE_OK(gpt_record(on_cpu));
  REQUIRE_ERROR(gpt_elapsed_ns(start, on_cpu, &ns), GPT_ERROR_DEVICE_MISMATCH, "gpt_timestamp_ns");

  if (features.foreign_lane) {
    const Timer foreign(rig->device(), rig->stream(Lane::foreign));
    const Point theirs(foreign);
    REQUIRE_OK(rig->record(theirs, Lane::foreign));
    REQUIRE_ERROR(gpt_elapsed_ns(start, theirs, &ns), GPT_ERROR_DEVICE_MISMATCH,
                  "gpt_timestamp_ns");
    REQUIRE_OK(gpt_wait(theirs, -1));
  }
  REQUIRE_OK(gpt_wait(start, -1));
  CHECK(ns == 7);
}

CONFORMANCE_CASE("points recorded on another stream time that stream") {
  NEEDS(features.second_lane);
  if (features.independent_lanes) rig->hold(Lane::first);
  REQUIRE_OK(rig->record_on(start, Lane::second));
  rig->launch(Lane::second, 2 * ms);
  REQUIRE_OK(rig->record_on(stop, Lane::second));
  REQUIRE_OK(gpt_wait(stop, 20 * seconds));
  CHECK(elapsed_ns(start, stop) >= 1 * ms);
  if (features.independent_lanes) rig->release();
}

CONFORMANCE_CASE("a record on a foreign stream fails, clears the point and harms nothing") {
  NEEDS(features.foreign_lane && features.plain_record);
  record(start);
  REQUIRE_ERROR(rig->record_on(start, Lane::foreign), GPT_ERROR_DEVICE_MISMATCH, "");
  REQUIRE_ERROR(gpt_query(start), GPT_ERROR_NOT_RECORDED, "record it first");
  record_around_work(1 * ms);
  CHECK(elapsed_ns(start, stop) > 0);
}

CONFORMANCE_CASE("a timestamp lies between host reads around the record, within its bound") {
  NEEDS(can(GPT_CAN_TIMESTAMP));
  for (int round = 0; round < 4; ++round) {
    const int64_t before_ns = gpt_now_ns();
    record(start);
    REQUIRE_OK(gpt_wait(start, -1));
    const int64_t after_ns = gpt_now_ns();

    int64_t ns = 0;
    int64_t error_ns = 0;
    REQUIRE_OK(gpt_timestamp_ns(start, &ns, &error_ns));
    CHECK(error_ns > 0);
    CHECK(error_ns < 50 * ms);
    CHECK(ns + error_ns >= before_ns);
    CHECK(ns - error_ns <= after_ns);

    // Long enough for a new anchor, which must not move a timestamp that has been read.
    std::this_thread::sleep_for(std::chrono::milliseconds(12));
    int64_t again = 0;
    REQUIRE_OK(gpt_timestamp_ns(start, &again, nullptr));
    CHECK(again == ns);
  }
}

CONFORMANCE_CASE("both edges of an adopted command give the runtime's own figure") {
  NEEDS(can(GPT_CAN_ADOPT));
  const Command command = rig->launch_with_events(Lane::first, 2 * ms);
  REQUIRE_OK(gpt_point_adopt(start, command.start_event, GPT_EDGE_START, GPT_BORROWED));
  REQUIRE_OK(gpt_point_adopt(stop, command.end_event, GPT_EDGE_END, GPT_BORROWED));
  const int64_t ns = elapsed_ns(start, stop);
  CHECK(ns >= 1 * ms);
  CHECK(std::abs(ns - rig->own_ns(command)) <= 1);

  // The point goes back to its own mark, and leaves the borrowed event as it was.
  record_around_work(200 * us);
  CHECK(elapsed_ns(start, stop) > 0);
  CHECK(std::abs(ns - rig->own_ns(command)) <= 1);
}

CONFORMANCE_CASE("a point's native event stands for the same instant") {
  NEEDS(can(GPT_CAN_ADOPT));
  record_around_work(1 * ms);
  void* event = nullptr;
  REQUIRE_OK(gpt_point_native(stop, &event));
  const Point twin(timer);
  REQUIRE_OK(gpt_point_adopt(twin, event, GPT_EDGE_END, GPT_BORROWED));
  CHECK(elapsed_ns(start, twin) == elapsed_ns(start, stop));
}

CONFORMANCE_CASE("the stopwatch reads as an error while it runs") {
  NEEDS(features.plain_record);
  gpt_stopwatch watch{};
  REQUIRE_OK(gpt_stopwatch_create(timer, &watch));
  for (int round = 0; round < 2; ++round) {
    int64_t ns = 0;
    REQUIRE_OK(gpt_stopwatch_start(watch));
    REQUIRE_ERROR(gpt_stopwatch_ns(watch, &ns), GPT_ERROR_NOT_RECORDED, "");
    rig->launch(Lane::first, 2 * ms);
    REQUIRE_OK(gpt_stopwatch_stop(watch));
    REQUIRE_OK(gpt_stopwatch_ns(watch, &ns));
    CHECK(gpt_ns_to_ms(ns) >= 1);
  }
  REQUIRE_OK(gpt_stopwatch_destroy(watch));
}
