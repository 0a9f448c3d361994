// Regions inside graphs, with the shipped PTX on the simulated drivers.
#include <catch2/generators/catch_generators.hpp>
#include <cstdio>
#include <functional>
#include <optional>

#include "tests/cuda_hip/fixture.hpp"
#include "tests/support/reports.hpp"

using namespace test;

namespace {

void* capture(void* stream, const std::function<void()>& body, int* nodes = nullptr) {
  gpusim_begin_capture(stream, GPUSIM_CAPTURE_GLOBAL);
  body();
  const int captured = gpusim_end_capture(stream);
  REQUIRE(captured >= 0);
  if (nodes) *nodes = captured;
  return gpusim_captured_graph(stream);
}

gpt_region begin(gpt_timer timer, const char* name, void* stream) {
  gpt_region region{};
  REQUIRE_OK(gpt_region_begin_on(timer, name, stream, &region));
  return region;
}

void time_work(gpt_timer timer, const char* name, void* stream, int64_t ns) {
  const gpt_region region = begin(timer, name, stream);
  gpusim_launch(stream, ns);
  REQUIRE_OK(gpt_region_end(region));
}

void* graph_of(gpt_timer timer, const char* name, void* stream, int64_t ns) {
  return capture(stream, [&] { time_work(timer, name, stream, ns); });
}

void replay(void* graph, void* stream, int times) {
  for (int count = 0; count < times; ++count) gpusim_launch_graph(graph, stream);
  gpusim_synchronize(stream);
}

struct Replaying : Simulated {
  Replaying() { ONLY_IF(is_cuda() || gpusim_version() >= 6000); }
};

}  // namespace

#define REPLAY_CASE(name) TEST_CASE_METHOD(Replaying, name, "[replays]")

REPLAY_CASE("every replay is measured, with nesting, laps, work and a second stream") {
  const Timer timer(backend, stream);
  void* const side = gpusim_stream_create(0);
  const gpt_region outside = begin(timer, "outside", stream);
  void* const graph = capture(stream, [&] {
    const gpt_region decode = begin(timer, "decode", stream);
    gpusim_wait_in_capture(side, stream);
    time_work(timer, "copy", side, 4 * us);
    gpt_region part = begin(timer, "attend", stream);
    gpusim_launch(stream, 10 * us);
    REQUIRE_OK(gpt_region_add_work(part, 1e4, 0));
    REQUIRE_OK(gpt_region_lap(part, "mix", &part));
    gpusim_launch(stream, 20 * us);
    REQUIRE_OK(gpt_region_end(part));
    gpusim_launch(stream, 5 * us);
    gpusim_wait_in_capture(stream, side);
    REQUIRE_OK(gpt_region_end(decode));
  });
  REQUIRE_OK(gpt_region_end(outside));
  CHECK(Report::of(timer, GPT_REPORT_RESET).counts() == "outside=1");

  replay(graph, stream, 60);
  const int64_t calls = gpusim_calls(nullptr);
  const Report report = Report::of(timer);
  CHECK(gpusim_calls(nullptr) - calls < 20);
  REQUIRE(report.counts() == "decode=60 decode/copy=60 decode/attend=60 decode/mix=60");
  const gpt_report_row decode = report.row({"decode"});
  CHECK(decode.min_ns == 35 * us);
  CHECK(decode.max_ns == 35 * us);
  CHECK(decode.self_ns == 60 * us);
  CHECK(decode.host_ns == 0);
  CHECK(Report::parse(report.text(GPT_FORMAT_JSON)).row({"decode"}).replayed == 60);
  CHECK(report.row({"decode", "attend"}).gb_per_s == 1);
  CHECK(report.info().dropped == 0);
  CHECK(report.text(GPT_FORMAT_TABLE).find("replayed") != std::string::npos);
}

REPLAY_CASE("each step gets its own replays, however far the device lags") {
  const Timer timer(backend, stream);
  void* const graph = graph_of(timer, "decode", stream, 3 * us);
  gpusim_hold(stream);
  for (int number = 1; number <= 5; ++number) {
    REQUIRE_OK(gpt_step_begin(timer, number));
    for (int count = 0; count < number; ++count) gpusim_launch_graph(graph, stream);
    REQUIRE_OK(gpt_step_end(timer));
    gpusim_launch_graph(graph, stream);
  }
  gpt_report none{};
  REQUIRE_NOT_READY(gpt_step_collect(timer, &none));
  gpusim_release();
  CHECK(Report::of(timer).row({"decode"}).count >= 19);
  for (int number = 1; number <= 5; ++number)
    CHECK(Report::next_step(timer).counts() == "decode=" + std::to_string(number));
}

REPLAY_CASE("a report waits for the replays on a timer's default stream") {
  const Timer timer(backend);
  gpusim_launch_graph(graph_of(timer, "decode", stream, 20 * ms), nullptr);
  CHECK(Report::of(timer).row({"decode"}).total_ns == 20 * ms);
}

REPLAY_CASE("copies of a graph that overlap are counted, and other graphs are measured") {
  const Timer timer(backend, stream);
  void* const other = gpusim_stream_create(0);
  void* const graph = graph_of(timer, "decode", stream, 100 * us);
  const bool is_copy = GENERATE(true, false);
  void* const second = is_copy ? graph : graph_of(timer, "decode", stream, 100 * us);
  gpusim_hold(stream);
  gpusim_hold(other);
  gpusim_launch_graph(graph, stream);
  gpusim_launch(other, 30 * us);
  gpusim_launch_graph(second, other);
  gpusim_release();
  gpusim_synchronize(other);
  replay(graph, stream, 1);
  const gpt_report_row row = Report::of(timer).row({"decode"});
  CHECK(row.count == (is_copy ? 1 : 3));
  CHECK(row.dropped_by[GPT_DROP_CAPTURE] == (is_copy ? 2 : 0));
  CHECK(row.min_ns == 100 * us);
  CHECK(row.max_ns == 100 * us);
}

REPLAY_CASE("a child graph is measured each time that its parent runs it") {
  const Timer timer(backend, stream);
  void* const child = graph_of(timer, "body", stream, 2 * us);
  void* const parent = capture(stream, [&] {
    for (int pass = 0; pass < 3; ++pass) gpusim_launch_graph(child, stream);
  });
  replay(parent, stream, 4);
  CHECK(Report::of(timer).row({"body"}).total_ns == 24 * us);
}

REPLAY_CASE("a region that leaves its capture is counted, and spoils no later graph") {
  const Timer timer(backend, stream);
  gpt_region region{};
  void* const broken = capture(stream, [&] { region = begin(timer, "decode", stream); });
  const auto end = [&] { REQUIRE_OK(gpt_region_end(region)); };
  GENERATE(true, false) ? end() : void(capture(stream, end));
  for (int count = 0; count < 20; ++count) {
    replay(broken, stream, 1);
    replay(graph_of(timer, "decode", stream, 1 * us), stream, 1);
  }
  const gpt_report_row row = Report::of(timer).row({"decode"});
  CHECK(row.total_ns == 20 * us);
  CHECK(row.dropped == 1);
  CHECK(row.dropped_by[GPT_DROP_CAPTURE] == 1);
}

REPLAY_CASE("a graph may outlive a timer that was made during its capture") {
  gpusim_set_clock_step_ns(1024);
  std::optional<Timer> timer;
  void* const graph =
      capture(stream, [&] { time_work(timer.emplace(backend, stream), "old", stream, 1 * us); });
  CHECK(timer->info().replay_resolution_ns == 1024);
  Report::of_process(GPT_REPORT_RESET);
  replay(graph, stream, 2);
  timer.emplace(backend, stream);
  replay(graph_of(*timer, "new", stream, 1 * us), stream, 1);
  replay(graph, stream, 3);
  CHECK(Report::of_process().counts() == "old=2 new=1");
}

REPLAY_CASE("a timer that is off adds no node, and one that is on always adds the same") {
  const Timer timer(backend, stream);
  const bool is_on = GENERATE(true, false);
  REQUIRE_OK(gpt_timer_set_enabled(timer, is_on));
  for (int count = 0; count < 10; ++count) {
    int nodes = 0;
    capture(
        stream, [&] { time_work(timer, "decode", stream, 1 * us); }, &nodes);
    CHECK(nodes == (is_on ? 3 : 1));
  }
}

REPLAY_CASE("a clock that runs at a false rate times no replay") {
  const Timer timer(backend, stream);
  gpusim_set_drift_ppm(1e10);
  replay(graph_of(timer, "decode", stream, 1 * us), stream, 1);
  const Report report = Report::of(timer);
  CHECK(report.row({"decode"}).count == 0);
  CHECK(report.row({"decode"}).dropped_by[GPT_DROP_FAULT] == 1);
}

REPLAY_CASE("a step of a timer on the legacy stream harms no capture") {
  const Timer timer(backend);
  graph_of(timer, "decode", stream, 1 * us);
  capture(stream, [&] { REQUIRE_OK(gpt_step_begin(timer, 1)); });
}

REPLAY_CASE("a reset of the device is a fault, and finishes the steps that waited for it") {
  const Timer timer(backend, stream);
  void* const graph = graph_of(timer, "decode", stream, 1 * us);
  gpusim_hold(stream);
  REQUIRE_OK(gpt_step_begin(timer, 1));
  gpusim_launch_graph(graph, stream);
  REQUIRE_OK(gpt_step_end(timer));
  gpusim_context_destroy(gpusim_primary_context(0));
  CHECK(std::string(Report::of(timer).info().fault).find("reset") != std::string::npos);
  CHECK(Report::next_step(timer).counts().empty());
}

REPLAY_CASE("whichever vendor call fails, a captured region is measured or counted") {
  bool has_failed = true;
  for (int64_t nth = 1; has_failed; ++nth) {
    gpusim_context_destroy(gpusim_primary_context(0));
    stream = gpusim_stream_create(0);
    const Timer timer(backend, stream);
    gpusim_fail_call(nth, 999);
    void* const graph = capture(stream, [&] {
      gpt_region region{};
      REQUIRE_OK(gpt_region_begin(timer, "decode", &region));
      gpusim_launch(stream, 1 * us);
      REQUIRE_OK(gpt_region_end(region));
    });
    INFO(gpusim_failed_call());
    has_failed = gpusim_failed_call()[0] != '\0';
    gpusim_fail_call(0, 0);
    replay(graph, stream, 1);
    replay(graph_of(timer, "decode", stream, 1 * us), stream, 1);
    const gpt_report_row row = Report::of(timer).row({"decode"});
    REQUIRE(row.count + row.dropped == 2);
    REQUIRE(row.min_ns == 1 * us);
    REQUIRE(row.max_ns == 1 * us);
  }
}

REPLAY_CASE("a trace has the replays that ran during it, with no host time") {
  const std::string path =
      backend + std::string(".replays.") + std::to_string(gpusim_version()) + ".json";
  const Timer timer(backend, stream);
  void* const graph = graph_of(timer, "decode", stream, 50 * us);
  replay(graph, stream, 2);
  REQUIRE_OK(gpt_trace_start(path.c_str()));
  replay(graph, stream, 5);
  REQUIRE_OK(gpt_trace_stop(nullptr, nullptr));
  const Report report = Report::load(path);
  std::remove(path.c_str());
  CHECK(report.row({"decode"}).replayed == 5);
  CHECK(report.row({"decode"}).total_ns == 250 * us);
  CHECK(report.row({"decode"}).host_ns == 0);
  CHECK(report.info().pending == 0);
}

TEST_CASE_METHOD(Simulated, "measured and dropped add up when the ring overflows", "[.long]") {
  constexpr int replays = 140'000;
  const Timer timer(backend, stream);
  void* const early = graph_of(timer, "early", stream, 1);
  void* const graph = graph_of(timer, "decode", stream, 7);
  gpusim_hold(stream);
  REQUIRE_OK(gpt_step_begin(timer, 1));
  for (int count = 0; count < 3; ++count) gpusim_launch_graph(early, stream);
  REQUIRE_OK(gpt_step_begin(timer, 2));
  gpusim_release();
  replay(graph, stream, replays);
  const Report report = Report::of(timer);
  const gpt_report_row row = report.row({"decode"});
  CHECK(row.count > 100'000);
  CHECK(row.count + row.dropped_by[GPT_DROP_BACKLOG] == replays);
  CHECK(row.total_ns == static_cast<int64_t>(7 * row.count));
  CHECK(report.row({"early"}).dropped_by[GPT_DROP_BACKLOG] == 3);
  CHECK(Report::next_step(timer).counts().empty());
}

// A site for each capture would run out before the last.
TEST_CASE_METHOD(Simulated, "captures that are alike take no more room", "[.long]") {
  const Timer timer(backend, stream);
  void* graph = nullptr;
  for (int count = 0; count < 140'000; ++count) graph = graph_of(timer, "decode", stream, 1 * us);
  replay(graph, stream, 1);
  const Report report = Report::of(timer);
  CHECK(report.counts() == "decode=1");
  CHECK(report.info().dropped == 0);
}
