#include <thread>

#include "tests/conformance/fixture.hpp"
#include "tests/support/reports.hpp"

using namespace test;

namespace {

gpt_region begin(const Conformance& test, const char* name, Lane lane = Lane::first) {
  gpt_region region{};
  REQUIRE_OK(lane == Lane::first ? test.rig->begin(test.timer, name, &region)
                                 : test.rig->begin_on(test.timer, name, lane, &region));
  return region;
}

void end(const Conformance& test, gpt_region region, Lane lane = Lane::first) {
  REQUIRE_OK(test.rig->end(region, lane));
}

void time_work(const Conformance& test, const char* name, int64_t ns, Lane lane = Lane::first) {
  const gpt_region region = begin(test, name, lane);
  test.rig->launch(lane, ns);
  end(test, region, lane);
}

}  // namespace

CONFORMANCE_CASE("nested regions hold their work, and fit in the host's bracket") {
  const int64_t before_ns = gpt_now_ns();
  const gpt_region step = begin(*this, "step");
  time_work(*this, "forward", 2 * ms);
  time_work(*this, "backward", 4 * ms);
  time_work(*this, "forward", 2 * ms);
  end(*this, step);
  const Report report = Report::of(timer);
  const int64_t bracket_ns = gpt_now_ns() - before_ns;

  REQUIRE(report.counts() == "step=1 step/forward=2 step/backward=1");
  const gpt_report_row forward = report.row({"step", "forward"});
  const gpt_report_row backward = report.row({"step", "backward"});
  CHECK(forward.min_ns >= 1 * ms);
  CHECK(backward.total_ns >= 2 * ms);
  CHECK(report.row({"step"}).total_ns >= 4 * ms);
  CHECK(report.row({"step"}).total_ns <= bracket_ns + bracket_ns / 100);
  CHECK(report.row({"step"}).self_ns ==
        std::max<int64_t>(0, report.row({"step"}).total_ns - forward.total_ns - backward.total_ns));
  CHECK(report.info().dropped == 0);
}

CONFORMANCE_CASE("timers cost 25% of training speed: regions, steps and reports never wait") {
  NEEDS(features.asynchronous);
  rig->hold(Lane::first);
  REQUIRE_OK(gpt_step_begin(timer, 7));
  for (int round = 0; round < 40; ++round) time_work(*this, "kernel", 10 * us);
  REQUIRE_OK(gpt_step_end(timer));
  gpt_report none{};
  REQUIRE_NOT_READY(gpt_step_collect(timer, &none));
  CHECK(Report::of(timer, GPT_REPORT_NO_WAIT | GPT_REPORT_RESET).info().pending == 40);

  rig->release();
  CHECK(Report::of(timer).counts() == "kernel=40");
  const Report step = Report::next_step(timer);
  CHECK(step.info().step == 7);
  CHECK(step.counts() == "kernel=40");
}

CONFORMANCE_CASE("laps leave no time between them") {
  NEEDS(features.plain_record);
  const gpt_region first = begin(*this, "first");
  rig->launch(Lane::first, 2 * ms);
  gpt_region second{};
  REQUIRE_OK(gpt_region_lap(first, "second", &second));
  rig->launch(Lane::first, 4 * ms);
  end(*this, second);
  const Report report = Report::of(timer);
  REQUIRE(report.counts() == "first=1 second=1");
  CHECK(report.row({"first"}).total_ns >= 1 * ms);
  CHECK(report.row({"second"}).total_ns >= 2 * ms);
}

CONFORMANCE_CASE("a region ends on another thread, and out of order") {
  NEEDS(features.plain_record);
  const gpt_region outer = begin(*this, "outer");
  const gpt_region inner = begin(*this, "inner");
  rig->launch(Lane::first, 2 * ms);
  gpt_status ended = GPT_NOT_READY;
  std::thread([&] { ended = gpt_region_end(outer); }).join();
  REQUIRE_OK(ended);
  time_work(*this, "leaf", 0);
  end(*this, inner);
  time_work(*this, "after", 0);
  const Report report = Report::of(timer);
  CHECK(report.counts() == "outer=1 leaf=1 inner=1 after=1");
  CHECK(report.row({"outer"}).total_ns >= 1 * ms);
}

CONFORMANCE_CASE("a held stream does not keep another's regions from the report") {
  NEEDS(features.asynchronous && features.second_lane && features.independent_lanes);
  rig->hold(Lane::first);
  time_work(*this, "held", 1 * ms);
  time_work(*this, "free", 2 * ms, Lane::second);
  REQUIRE_OK(rig->record_on(stop, Lane::second));
  REQUIRE_OK(gpt_wait(stop, -1));
  const Report report = Report::of(timer, GPT_REPORT_NO_WAIT);
  CHECK(report.counts() == "free=1");
  CHECK(report.info().pending == 1);
  rig->release();
  CHECK(Report::of(timer).counts() == "held=1 free=1");
}

CONFORMANCE_CASE("what a destroyed timer measured stays in the process's report") {
  Report::of_process(GPT_REPORT_RESET);
  gpt_timer doomed{};
  gpt_region region{};
  REQUIRE_OK(gpt_timer_create(rig->device(), rig->stream(Lane::first), &doomed));
  rig->hold(Lane::first);
  REQUIRE_OK(rig->begin(doomed, "last words", &region));
  rig->launch(Lane::first, 2 * ms);
  end(*this, region);
  REQUIRE_OK(gpt_timer_destroy(doomed));
  rig->release();

  const gpt_report_row row = Report::of_process().row({"last words"});
  if (features.plain_record) {
    CHECK(row.total_ns >= 1 * ms);
  } else {
    // The device must be free to close, so what was pending is given up.
    CHECK(row.dropped_by[GPT_DROP_UNFINISHED] == 1);
  }
}
