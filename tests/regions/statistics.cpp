#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "tests/regions/fixture.hpp"

using namespace test;

TEST_CASE_METHOD(ScriptedRegions, "the statistics of a path are exact") {
  const gpt_region outer = begin(timer, "outer");
  stream.advance(5);
  for (const int64_t ns : {20, 40, 40, 40, 50, 50, 70, 90}) time("inner", ns);
  REQUIRE_OK(gpt_region_end(outer));

  const Report report = Report::of(timer);
  const gpt_report_row inner = report.row({"outer", "inner"});
  CHECK(inner.count == 8);
  CHECK(inner.total_ns == 400);
  CHECK(inner.min_ns == 20);
  CHECK(inner.max_ns == 90);
  CHECK(inner.mean_ns == 50);
  CHECK(inner.p50_ns == 40);
  CHECK(std::abs(inner.stddev_ns - std::sqrt(3200.0 / 7)) < 1e-9);
  CHECK(report.row({"outer"}).total_ns == 405);
  CHECK(report.row({"outer"}).self_ns == 5);
}

TEST_CASE_METHOD(ScriptedRegions, "percentiles are within 1% from nanoseconds to hours") {
  std::mt19937_64 random(4);
  std::vector<int64_t> durations(2000);
  for (int64_t& ns : durations)
    time("x", ns = static_cast<int64_t>(random() >> (21 + random() % 43)));
  std::sort(durations.begin(), durations.end());
  const Report report = Report::parse(Report::of(timer).text(GPT_FORMAT_JSON));
  for (int percent = 1; percent <= 100; ++percent) {
    const int64_t exact = durations[percent * 20 - 1];
    int64_t ns = -1;
    REQUIRE_OK(gpt_report_percentile(report, 0, percent, &ns));
    CHECK(std::abs(ns - exact) <= exact / 100);
  }
}

TEST_CASE_METHOD(ScriptedRegions, "a small deviation survives beside a large mean") {
  for (int round = 0; round < 100; ++round) time("x", 3600 * seconds + (round % 2 ? 10 : -10));
  CHECK(std::abs(Report::of(timer).row({"x"}).stddev_ns - 10.05) < 0.01);
}

TEST_CASE_METHOD(ScriptedRegions, "the deviation does not drift after a slow first call") {
  // The drift grew with the square of the count, so what is slight here was ruinous after a day.
  constexpr int count = 50'000;
  constexpr int64_t first_ns = 10'000'000'019;
  time("x", first_ns);
  for (int round = 1; round < count; ++round) REQUIRE(empty_region(timer, "x"));
  const double exact = static_cast<double>(first_ns) / std::sqrt(count);
  CHECK(std::abs(Report::of(timer).row({"x"}).stddev_ns / exact - 1) < 1e-10);
}

TEST_CASE_METHOD(ScriptedRegions, "a reset inside a region does not inflate its self time") {
  const gpt_region epoch = begin(timer, "epoch");
  time("step", 1000);
  const Report first = Report::of(timer, GPT_REPORT_RESET);
  CHECK(first.counts() == "epoch=0 epoch/step=1");
  CHECK(first.info().open == 1);
  time("step", 2000);
  stream.advance(7);
  REQUIRE_OK(gpt_region_end(epoch));
  const Report second = Report::of(timer, GPT_REPORT_RESET);
  CHECK(second.row({"epoch", "step"}).total_ns == 2000);
  CHECK(second.row({"epoch"}).self_ns == 7);
  CHECK(Report::of(timer).counts().empty());
}

TEST_CASE_METHOD(ScriptedRegions, "rates count only the regions that declared work") {
  const gpt_region region = begin(timer, "copy");
  REQUIRE_OK(gpt_region_add_work(region, 3000, 0));
  REQUIRE_OK(gpt_region_add_work(region, 1000, 2e6));
  REQUIRE_ERROR(gpt_region_add_work(region, NAN, 0), GPT_ERROR_INVALID_ARGUMENT, "amount of work");
  stream.advance(1000);
  REQUIRE_OK(gpt_region_end(region));
  time("copy", 9000);
  const gpt_report_row row = Report::of(timer).row({"copy"});
  CHECK(row.gb_per_s == 4);
  CHECK(row.tflop_per_s == 2);
}

TEST_CASE_METHOD(ScriptedRegions, "laps share one mark") {
  const int64_t placed = context.calls(scripted::Call::place);
  gpt_region region = begin(timer, "a");
  stream.advance(10);
  REQUIRE_ERROR(gpt_region_lap(region, "", &region), GPT_ERROR_INVALID_ARGUMENT, "empty");
  REQUIRE_OK(gpt_region_lap(region, "b", &region));
  time("child", 20);
  REQUIRE_OK(gpt_region_end(region));
  CHECK(context.calls(scripted::Call::place) - placed == 5);
  const Report report = Report::of(timer);
  CHECK(report.counts() == "a=1 b=1 b/child=1");
  CHECK(report.row({"a"}).total_ns == 10);
  CHECK(report.row({"b"}).total_ns == 20);
}

TEST_CASE_METHOD(ScriptedRegions, "each step keeps its own number and figures") {
  time("outside", 1);
  for (const int64_t number : {10, 11, 12}) {
    if (number == 12) stream.hold();
    REQUIRE_OK(gpt_step_begin(timer, number));
    time("forward", number * 100);
  }
  REQUIRE_OK(gpt_step_end(timer));
  for (const int64_t number : {10, 11, 12}) {
    gpt_report none{};
    if (number == 12) REQUIRE_NOT_READY(gpt_step_collect(timer, &none));
    if (number == 12) stream.release();
    const Report step = Report::next_step(timer);
    CHECK(step.info().step == number);
    CHECK(step.counts() == "forward=1");
    CHECK(step.row({"forward"}).total_ns == number * 100);
  }
}

TEST_CASE("steps that nobody collects are dropped, and counted") {
  const Timer timer("cpu");
  bool fine = true;
  for (int step = 0; step < GPT_MAX_STEP_ROWS + 5; ++step) fine &= !gpt_step_begin(timer, step);
  REQUIRE(fine);
  const Report oldest = Report::next_step(timer);
  CHECK(oldest.info().step == 5);
  CHECK(oldest.info().steps_dropped == 5);
}

TEST_CASE("a merge gives each path's spread, and tolerates paths that a rank lacks") {
  ScriptedRegions ranks[3];
  ranks[0].time("solve", 100);
  ranks[1].time("solve", 600);
  ranks[2].time("solve", 200);
  ranks[2].time("write", 50);
  const Report reports[] = {Report::of(ranks[0].timer), Report::of(ranks[1].timer),
                            Report::of(ranks[2].timer)};
  const gpt_report handles[] = {reports[0], reports[1], reports[2]};
  gpt_report handle{};
  REQUIRE_OK(gpt_report_merge(handles, 3, &handle));
  const Report merged = Report::parse(Report(handle).text(GPT_FORMAT_JSON));

  const gpt_report_row solve = merged.row({"solve"});
  CHECK(solve.rank_min_ns == 100);
  CHECK(solve.rank_mean_ns == 300);
  CHECK(solve.rank_max_ns == 600);
  CHECK(solve.slowest_rank == 1);
  CHECK(std::abs(solve.stddev_ns - std::sqrt(70000.0)) < 1e-6);
  CHECK(merged.row({"write"}).ranks == 1);
  CHECK(merged.row({"write"}).rank_mean_ns == 50);
  CHECK(merged.row({"write"}).slowest_rank == 2);
}

TEST_CASE_METHOD(ScriptedRegions, "the process's report never adds two devices' times") {
  Report::of_process(GPT_REPORT_RESET);
  const Timer cpu("cpu");
  time("shared", 123);
  REQUIRE(empty_region(cpu, "shared"));
  const Report report = Report::of_process();
  CHECK(report.row({"shared"}, "scripted").total_ns == 123);
  CHECK(report.row({"shared"}, "cpu").count == 1);
  const char* name = "shared";
  int64_t index = 0;
  REQUIRE_ERROR(gpt_report_find(report, nullptr, &name, nullptr, 1, &index),
                GPT_ERROR_INVALID_ARGUMENT, "name the device");
  CHECK_THAT(report.text(GPT_FORMAT_TABLE), ContainsSubstring("[cpu]\n  shared"));
}

TEST_CASE_METHOD(ScriptedRegions,
                 "two devices that only their streams name have rows of their own") {
  Report::of_process(GPT_REPORT_RESET);
  scripted::Context other_hardware;
  other_hardware.traits.hardware = 7;
  scripted::Context same_hardware;
  time("shared", 123);
  for (scripted::Context* other : {&other_hardware, &same_hardware}) {
    scripted::Stream other_stream(*other);
    const Timer other_timer("scripted", &other_stream);
    CHECK(std::string(other_timer.info().backend) == "scripted");
    REQUIRE(empty_region(other_timer, "shared"));
  }
  const Report report = Report::of_process();
  CHECK(report.row({"shared"}, "scripted").count == 2);
  CHECK(report.row({"shared"}, "scripted:#2").count == 1);
}
