// Values, adopted events, and what each operation asks of the vendor.
#include <catch2/generators/catch_generators.hpp>

#include "tests/cuda_hip/fixture.hpp"

using namespace test;

namespace {

int64_t calls(const std::string& without_prefix) {
  return gpusim_calls(((is_cuda() ? "cu" : "hip") + without_prefix).c_str());
}

void* recorded_event(void* stream, int timing) {
  void* const event = gpusim_event_create(stream, timing);
  gpusim_event_record(event, stream);
  return event;
}

}  // namespace

SIMULATED_CASE("an interval is exact to the nanosecond, or to a float's step") {
  const Pair pair(backend, stream);
  for (const int64_t ns : {0, 1, 999, 7'001, 1'234'567}) CHECK(pair.time(stream, ns) == ns);
}

SIMULATED_CASE("reversed timestamps keep their sign") {
  const Pair pair(backend, stream);
  gpusim_hold(stream);
  REQUIRE_OK(gpt_record(pair.start));
  gpusim_launch(stream, 220 * us);
  gpusim_shift_next_stamp(stream, -2 * ms);
  REQUIRE_OK(gpt_record(pair.stop));
  gpusim_release();
  CHECK(pair.ns() == -1780 * us);
}

SIMULATED_CASE("a record is one vendor record, with no wait and nothing made") {
  gpusim_set_current(gpusim_primary_context(0));
  const Pair pair(backend, stream);
  REQUIRE_OK(gpt_record(pair.start));
  const int64_t objects = gpusim_live_objects();
  gpusim_reset();
  for (int round = 0; round < 100; ++round) {
    const Point point(pair.timer);
    REQUIRE_OK(gpt_record(round % 2 == 0 ? point : pair.start));
  }
  CHECK(calls("EventRecord") == 100);
  CHECK(calls("CtxPushCurrent") + calls("SetDevice") == 0);
  CHECK(gpusim_waits() == 0);
  CHECK(gpusim_live_objects() <= objects + 1);
}

SIMULATED_CASE("later timers on a context make nothing") {
  static_cast<void>(Timer(backend, stream));
  const int64_t objects = gpusim_live_objects();
  gpusim_reset();
  for (int round = 0; round < 10; ++round) static_cast<void>(Timer(backend));
  CHECK(gpusim_live_objects() == objects);
  CHECK(calls("EventRecord") == 0);
}

SIMULATED_CASE(
    "an event that cannot be measured is refused with the reason, and stays the caller's") {
  const Pair pair(backend, stream);
  if (GENERATE(true, false)) gpusim_hold(stream);
  const auto refuse = [&](void* event, gpt_status status, const char* words) {
    REQUIRE_OK(gpt_record(pair.start));
    REQUIRE_ERROR(gpt_point_adopt(pair.start, event, GPT_EDGE_END, GPT_OWNED), status, words);
    REQUIRE_ERROR(gpt_query(pair.start), GPT_ERROR_NOT_RECORDED, "");
    CHECK(gpusim_last_error() == 0);
    gpusim_event_destroy(event);
  };
  refuse(recorded_event(stream, 0), GPT_ERROR_NO_PROFILING, "timing disabled");
  refuse(gpusim_event_create(stream, 1), GPT_ERROR_NO_PROFILING, "record it first");
  refuse(recorded_event(gpusim_stream_create(1), 1), GPT_ERROR_DEVICE_MISMATCH, "another device");
  if (!is_cuda()) return;
  void* const context = gpusim_context_create(0);
  refuse(recorded_event(gpusim_stream_create_in(context, 0), 1), GPT_ERROR_DEVICE_MISMATCH,
         "context");
  gpusim_context_destroy(context);
}

SIMULATED_CASE("an event that was recorded into a graph is refused, and the capture survives") {
  const Pair pair(backend, stream);
  gpusim_begin_capture(stream, GPUSIM_CAPTURE_GLOBAL);
  REQUIRE_ERROR(gpt_point_adopt(pair.start, recorded_event(stream, 1), GPT_EDGE_END, GPT_BORROWED),
                is_cuda() ? GPT_ERROR_CAPTURING : GPT_ERROR_NO_PROFILING, "into a graph");
  CHECK(gpusim_end_capture(stream) == 1);
}

SIMULATED_CASE("an event recorded again into a graph is refused, but on HIP keeps its old time") {
  const Pair pair(backend, stream);
  gpusim_hold(stream);
  REQUIRE_OK(gpt_record(pair.start));
  gpusim_launch(stream, 9 * us);
  void* const event = recorded_event(stream, 1);
  gpusim_release();
  gpusim_begin_capture(stream, GPUSIM_CAPTURE_GLOBAL);
  gpusim_event_record(event, stream);
  const gpt_status adopted = gpt_point_adopt(pair.stop, event, GPT_EDGE_END, GPT_BORROWED);
  CHECK(adopted == (is_cuda() ? GPT_ERROR_CAPTURING : GPT_OK));
  if (!is_cuda()) CHECK(pair.ns() == 9 * us);
  CHECK(gpusim_end_capture(stream) == 1);
}

SIMULATED_CASE("an owned event is destroyed once, and a borrowed one never") {
  const Pair pair(backend, stream);
  void* const owned = recorded_event(stream, 1);
  REQUIRE_OK(gpt_point_adopt(pair.start, owned, GPT_EDGE_END, GPT_OWNED));
  REQUIRE_OK(gpt_point_adopt(pair.start, owned, GPT_EDGE_START, GPT_BORROWED));
  REQUIRE_OK(gpt_point_adopt(pair.stop, recorded_event(stream, 1), GPT_EDGE_END, GPT_BORROWED));
  CHECK(pair.ns() >= 0);
  const int64_t before = calls("EventDestroy");
  REQUIRE_OK(gpt_point_clear(pair.stop));
  CHECK(calls("EventDestroy") == before);
  REQUIRE_OK(gpt_record(pair.start));
  REQUIRE_OK(gpt_point_clear(pair.start));
  CHECK(calls("EventDestroy") == before + 1);
}
