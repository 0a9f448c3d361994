// A graph capture is never broken, and points add no node to it.
#include <catch2/generators/catch_generators.hpp>

#include "tests/cuda_hip/fixture.hpp"
#include "tests/support/reports.hpp"

using namespace test;

namespace {

int any_mode() {
  return GENERATE(+GPUSIM_CAPTURE_GLOBAL, +GPUSIM_CAPTURE_THREAD_LOCAL, +GPUSIM_CAPTURE_RELAXED);
}

// ROCm 5 makes the record, which does no harm.
bool sees_implicit_captures() { return is_cuda() || gpusim_version() >= 6000; }

}  // namespace

SIMULATED_CASE("events inside a graph are refused, and the capture survives") {
  const Pair pair(backend, stream);
  const Pair elsewhere(backend, gpusim_stream_create(0));
  gpusim_begin_capture(stream, any_mode());
  gpusim_launch(stream, 1 * us);
  REQUIRE_ERROR(gpt_record(pair.start), GPT_ERROR_CAPTURING, "time the graph's launch");
  REQUIRE_ERROR(gpt_record_on(elsewhere.start, stream), GPT_ERROR_CAPTURING, "graph");
  REQUIRE_ERROR(gpt_query(pair.start), GPT_ERROR_NOT_RECORDED, "");
  gpusim_launch(stream, 1 * us);
  CHECK(gpusim_end_capture(stream) == 2);
  CHECK(pair.time(stream, 5 * us) == 5 * us);
}

SIMULATED_CASE("the legacy stream is refused while a blocking stream captures") {
  ONLY_IF(sees_implicit_captures());
  void* const blocking = gpusim_stream_create_in(gpusim_primary_context(0), 1);
  const Pair pair(backend);
  gpusim_begin_capture(blocking, any_mode());
  REQUIRE_ERROR(gpt_record(pair.start), GPT_ERROR_CAPTURING, "graph");
  CHECK(gpusim_last_error() == 0);
  CHECK(gpusim_end_capture(blocking) == 0);
}

SIMULATED_CASE("records and regions on the legacy stream leave a capture on any device alone") {
  const int device = GENERATE(0, 1);
  const int blocking = GENERATE(0, 1);
  const bool refused = blocking && (device == 0 || !is_cuda()) && sees_implicit_captures();
  void* const captured = gpusim_stream_create_in(gpusim_primary_context(device), blocking);
  gpusim_begin_capture(captured, any_mode());
  {
    const Pair pair(backend);
    CHECK(gpt_record(pair.start) == (refused ? GPT_ERROR_CAPTURING : GPT_OK));
    gpt_region region{};
    REQUIRE_OK(gpt_region_begin(pair.timer, "step", &region));
    REQUIRE_OK(gpt_region_end(region));
    const Report report = Report::of(pair.timer);
    CHECK(report.row({"step"}).count == (refused ? 0 : 1));
    CHECK(report.row({"step"}).dropped_by[GPT_DROP_CAPTURE] == (refused ? 1 : 0));
  }
  CHECK(gpusim_end_capture(captured) == 0);
}

SIMULATED_CASE("earlier points can be read while their own stream captures") {
  const Pair pair(backend, stream);
  pair.record_around(stream, 2 * ms);
  gpusim_begin_capture(stream, any_mode());
  int64_t ns = 0;
  CHECK(pair.ns() == 2 * ms);
  REQUIRE_OK(gpt_timestamp_ns(pair.stop, &ns, nullptr));
  CHECK(gpusim_end_capture(stream) == 0);
  CHECK(gpusim_capture_mode() == GPUSIM_CAPTURE_GLOBAL);
}

SIMULATED_CASE("a device's first timer and all its calls leave a capture on any thread alone") {
  void* const captured = gpusim_stream_create(0);
  const auto begin = [&, mode = any_mode()] { gpusim_begin_capture(captured, mode); };
  GENERATE(true, false) ? begin() : on_another_thread(begin);
  {
    const Pair pair(backend, stream);
    CHECK(pair.time(stream, 1 * ms) == 1 * ms);
    int64_t ns = 0;
    REQUIRE_OK(gpt_timestamp_ns(pair.stop, &ns, nullptr));
    void* const event = gpusim_event_create(stream, 1);
    gpusim_event_record(event, stream);
    REQUIRE_OK(gpt_point_adopt(pair.stop, event, GPT_EDGE_END, GPT_OWNED));
    CHECK(pair.ns() >= 1 * ms);

    gpt_check_result result{};
    result.size = sizeof result;
    REQUIRE_OK(gpt_check(backend, &result));
  }
  CHECK(gpusim_end_capture(captured) == 0);
}
