#include "tests/scripted/fixture.hpp"

using namespace test;
using scripted::Call;
using scripted::Context;

TEST_CASE("a failed record clears the point, and the next one works") {
  Scripted device;
  device.record_around(5);
  device.context.fail(Call::place, GPT_ERROR_CAPTURING);
  REQUIRE_ERROR(gpt_record(device.stop), GPT_ERROR_CAPTURING, "the script says so");
  REQUIRE_ERROR(gpt_query(device.stop), GPT_ERROR_NOT_RECORDED, "last record failed");
  CHECK(device.measure(9) == 9);
}

TEST_CASE("a failed poll reaches every reader and leaves its outputs") {
  Scripted device;
  device.record_around(5);
  device.context.fail(Call::poll, GPT_ERROR_DEVICE_LOST, 4);
  int64_t ns = 7;
  REQUIRE_ERROR(gpt_query(device.stop), GPT_ERROR_DEVICE_LOST, "");
  REQUIRE_ERROR(gpt_wait(device.stop, -1), GPT_ERROR_DEVICE_LOST, "");
  REQUIRE_ERROR(gpt_elapsed_ns(device.start, device.stop, &ns), GPT_ERROR_DEVICE_LOST, "");
  REQUIRE_ERROR(gpt_timestamp_ns(device.stop, &ns, &ns), GPT_ERROR_DEVICE_LOST, "");
  CHECK(ns == 7);
}

TEST_CASE("a timer that cannot be made leaves nothing open") {
  Context context;
  scripted::Stream stream(context);
  for (const Call call : {Call::open, Call::bind_stream}) {
    context.fail(call, GPT_ERROR_RUNTIME);
    gpt_timer timer{77};
    REQUIRE_ERROR(gpt_timer_create("scripted", &stream, &timer), GPT_ERROR_RUNTIME, "");
    CHECK(timer.id == 77);
    CHECK(context.open_devices == 0);
    CHECK(context.live_marks == 0);
  }
}

TEST_CASE("intervals work where anchors fail, and timestamps say why until they do not") {
  Scripted device([](Context& context) { context.fail(Call::place_anchor, GPT_ERROR_RUNTIME, 2); });
  CHECK(device.measure(5) == 5);
  int64_t ns = 0;
  REQUIRE_ERROR(gpt_timestamp_ns(device.stop, &ns, nullptr), GPT_ERROR_RUNTIME, "");
  REQUIRE_OK(gpt_timestamp_ns(device.stop, &ns, nullptr));
}

TEST_CASE("a device with no anchors refuses timestamps") {
  Scripted device(
      [](Context& context) { context.traits.anchoring = gpt::backend::Anchoring::none; });
  device.record_around(5);
  int64_t ns = 0;
  CHECK((device.timer.info().capabilities & GPT_CAN_TIMESTAMP) == 0);
  REQUIRE_ERROR(gpt_timestamp_ns(device.stop, &ns, nullptr), GPT_ERROR_UNSUPPORTED, "intervals");
}

TEST_CASE("an endless wait ends where marks may never be submitted") {
  Scripted device([](Context& context) { context.traits.longest_wait_ns = 5 * ms; });
  device.stream.hold();
  device.record_around(5);
  REQUIRE_ERROR(gpt_wait(device.stop, -1), GPT_ERROR_INVALID_STATE, "submit");
  REQUIRE_NOT_READY(gpt_wait(device.stop, 10 * ms));
  device.stream.release();
  CHECK(elapsed_ns(device.start, device.stop) == 5);
}

TEST_CASE("timers share a device and its marks, until the device is unwell") {
  Scripted device;
  device.record_around(5);
  const int64_t marks_before = device.context.calls(Call::create_mark);
  for (int round = 0; round < 100; ++round) {
    const Timer other("scripted", &device.stream);
    REQUIRE_OK(gpt_record(Point(other)));
  }
  CHECK(device.context.calls(Call::open) == 1);
  CHECK(device.context.calls(Call::create_mark) <= marks_before + 1);

  device.context.fail(Call::health, GPT_ERROR_DEVICE_LOST);
  const Timer afresh("scripted", &device.stream);
  CHECK(device.context.calls(Call::open) == 2);
}

TEST_CASE("the last timer takes the device with it, even with points left over") {
  Context context;
  scripted::Stream stream(context);
  gpt_timer timer{};
  REQUIRE_OK(gpt_timer_create("scripted", &stream, &timer));
  const Point point(timer);
  REQUIRE_OK(gpt_record(point));
  REQUIRE_OK(gpt_record_on(point, &stream));
  REQUIRE_OK(gpt_timer_destroy(timer));
  CHECK(context.open_devices == 0);
  CHECK(context.live_marks == 0);
  CHECK(context.bound_streams == 0);
}
