// What cannot be measured is counted, and what is past a limit is refused.
#include <string>
#include <vector>

#include "tests/regions/fixture.hpp"

using namespace test;
using scripted::Call;

TEST_CASE_METHOD(ScriptedRegions, "-1.78 ms and no error: a reversed region is counted apart") {
  time("x", 500);
  time("x", -1'780'000);
  const Report report = Report::of(timer);
  CHECK(report.row({"x"}).total_ns == 500);
  CHECK(report.row({"x"}).dropped_by[GPT_DROP_REVERSED] == 1);
  CHECK_THAT(report.text(GPT_FORMAT_TABLE), ContainsSubstring("dropped: 1 reversed"));
}

TEST_CASE_METHOD(ScriptedRegions, "a fault at either end or in the harvest is counted") {
  context.fail(Call::place, GPT_ERROR_DEVICE_LOST);
  time("x", 1);
  const gpt_region region = begin(timer, "x");
  context.fail(Call::place, GPT_ERROR_RUNTIME);
  REQUIRE_OK(gpt_region_end(region));
  context.fail(Call::poll, GPT_ERROR_WORK_FAILED);
  time("x", 1);
  time("x", 7);
  const Report report = Report::of(timer, GPT_REPORT_NO_WAIT);
  CHECK(report.row({"x"}).total_ns == 7);
  CHECK(report.row({"x"}).dropped_by[GPT_DROP_FAULT] == 3);
  CHECK(*report.info().fault != '\0');
}

TEST_CASE_METHOD(ScriptedRegions, "the caller's mistake is an error, and opens nothing") {
  gpt_region region{};
  context.fail(Call::place, GPT_ERROR_INVALID_ARGUMENT);
  CHECK(gpt_region_begin(timer, "x", &region) == GPT_ERROR_INVALID_ARGUMENT);
  time("y", 1);
  CHECK(Report::of(timer).counts() == "y=1");
}

TEST_CASE_METHOD(ScriptedRegions, "memory grows 0.15 GB/s: marks are reused without a report") {
  bool fine = true;
  for (int round = 0; round < 20'000; ++round) fine &= empty_region(timer, "x");
  REQUIRE(fine);
  CHECK(context.live_marks < 100);
  CHECK(Report::of(timer).counts() == "x=20000");
}

TEST_CASE_METHOD(ScriptedRegions, "a full backlog drops regions, in bounded memory, and recovers") {
  stream.hold();
  bool fine = true;
  for (int round = 0; round < GPT_MAX_BACKLOG + 100; ++round) fine &= empty_region(timer, "x");
  REQUIRE(fine);
  CHECK(context.live_marks < 2 * GPT_MAX_BACKLOG + 20);
  CHECK(context.calls(Call::poll) < GPT_MAX_BACKLOG / 2);
  stream.release();
  CHECK(Report::of(timer).row({"x"}).dropped_by[GPT_DROP_BACKLOG] == 100);
  time("x", 1);
  CHECK(Report::of(timer).row({"x"}).count == GPT_MAX_BACKLOG + 1);
}

TEST_CASE("a mark that is never submitted is given up, and lets the device close") {
  scripted::Context context;
  context.traits.longest_wait_ns = 5 * ms;
  scripted::Stream stream(context);
  stream.hold();
  {
    const Timer timer("scripted", &stream);
    REQUIRE(empty_region(timer, "discarded"));
    CHECK(Report::of(timer).row({"discarded"}).dropped_by[GPT_DROP_UNFINISHED] == 1);
    REQUIRE(empty_region(timer, "discarded"));
  }
  CHECK(context.open_devices == 0);
}

TEST_CASE_METHOD(ScriptedRegions, "a report's wait ends at its timeout, or when cancelled") {
  stream.hold();
  time("x", 1);
  gpt_report_options options{sizeof options, GPT_REPORT_RESET, 2 * ms, nullptr, nullptr};
  gpt_report handle{};
  REQUIRE_OK(gpt_timer_report(timer, &options, &handle));
  CHECK(Report(handle).info().pending == 1);
  options.timeout_ns = 0;
  options.progress = [](void*, double) { return 1; };
  REQUIRE_NOT_READY(gpt_timer_report(timer, &options, &handle));
  stream.release();
  CHECK(Report::of(timer).counts() == "x=1");
}

TEST_CASE("a name past its limit is refused, and the timer goes on") {
  const Timer timer("cpu");
  gpt_region region{};
  std::string name(GPT_MAX_NAME_BYTES, 'n');
  CHECK(empty_region(timer, name.c_str()));
  REQUIRE_ERROR(gpt_region_begin(timer, (name += 'n').c_str(), &region), GPT_ERROR_LIMIT,
                "shorten");
  REQUIRE_ERROR(gpt_region_begin(timer, nullptr, &region), GPT_ERROR_INVALID_ARGUMENT, "name");
  CHECK(Report::of(timer).info().rows == 1);
}

TEST_CASE("regions that are too deep, or too many to be open, are dropped and counted") {
  const Timer timer("cpu");
  std::vector<gpt_region> open(GPT_MAX_OPEN_REGIONS + 5);
  bool fine = true;
  for (gpt_region& level : open) fine &= gpt_region_begin(timer, "level", &level) == GPT_OK;
  for (; !open.empty(); open.pop_back()) fine &= gpt_region_end(open.back()) == GPT_OK;
  REQUIRE(fine);
  const Report report = Report::parse(Report::of(timer).text(GPT_FORMAT_JSON));
  CHECK(report.info().rows == GPT_MAX_DEPTH + 1);
  CHECK(report.info().dropped_by[GPT_DROP_NESTING] == GPT_MAX_OPEN_REGIONS + 5 - GPT_MAX_DEPTH);
}

TEST_CASE_METHOD(ScriptedRegions, "a timer that is off fails for no name, work or parent") {
  REQUIRE_OK(gpt_timer_set_enabled(timer, 0));
  const gpt_region_options options{sizeof options, 0, &context, {7}, 3, -1, 0};
  gpt_region region{1};
  REQUIRE_OK(gpt_region_begin(timer, nullptr, &region));
  REQUIRE_OK(gpt_region_begin_on(timer, "", &context, &region));
  REQUIRE_OK(gpt_region_begin_with(timer, "x", 1, &options, &region));
  REQUIRE_OK(gpt_region_add_work(region, -1, 0));
  CHECK(region.id == 0);
}

TEST_CASE_METHOD(ScriptedRegions, "a row that is all at the marks' own cost gets a hint") {
  for (int round = 0; round < 8; ++round) {
    time("elsewhere", 800);
    time("mostly empty", round == 0 ? 5 * ms : 800);
    time("busy", 5 * ms);
  }
  CHECK_THAT(Report::parse(Report::of(timer).text(GPT_FORMAT_JSON)).text(GPT_FORMAT_TABLE),
             ContainsSubstring("no work was seen in elsewhere; it may be on another stream"));
}

TEST_CASE("paths past the limit are counted in one row, and known ones are still measured") {
  const Timer timer("cpu");
  bool fine = true;
  for (int path = 0; path < GPT_MAX_PATHS + 3; ++path) {
    fine &= empty_region(timer, std::to_string(path).c_str());
  }
  REQUIRE((fine && empty_region(timer, "0")));
  const Report report = Report::of(timer, GPT_REPORT_RESET);
  CHECK(report.row({"0"}).count == 2);
  CHECK(report.row({"(too many paths)"}).dropped_by[GPT_DROP_PATHS] == 3);
}

TEST_CASE("a region ends once, and one that never does is counted") {
  Report::of_process(GPT_REPORT_RESET);
  gpt_timer timer{};
  REQUIRE_OK(gpt_timer_create("cpu", nullptr, &timer));
  const gpt_region ended = begin(timer, "x");
  REQUIRE_OK(gpt_region_end(ended));
  REQUIRE_OK(gpt_region_abandon(begin(timer, "x")));
  const gpt_region open = begin(timer, "x");
  REQUIRE_ERROR(gpt_region_end(ended), GPT_ERROR_STALE_HANDLE, "ended already");
  REQUIRE_ERROR(gpt_region_end({timer.id}), GPT_ERROR_INVALID_HANDLE, "not a region");
  REQUIRE_OK(gpt_timer_destroy(timer));
  REQUIRE_ERROR(gpt_region_end(open), GPT_ERROR_STALE_HANDLE, "timer");
  CHECK_FALSE(empty_region(timer, "x"));
  const gpt_report_row row = Report::of_process().row({"x"});
  CHECK(row.count == 1);
  CHECK(row.dropped_by[GPT_DROP_UNFINISHED] == 2);
}
