// Names, threads, tasks and forks.
#include <atomic>
#include <cstring>
#include <thread>
#include <vector>

#include "tests/regions/fixture.hpp"
#include "tests/support/child_process.hpp"

using namespace test;

TEST_CASE("a reused buffer gives each name its own path") {
  const Timer timer("cpu");
  char buffer[64];
  for (const char* name : {"ab", "ab", "ab", "a", "a", "a", "ab", "abc", "abc", "abc", "abd"}) {
    REQUIRE(empty_region(timer, std::strcpy(buffer, name)));
  }
  for (int round = 0; round < 3; ++round) {
    gpt_region region{};
    REQUIRE_OK(gpt_region_begin_n(timer, "a\0b and more", 3, &region));
    REQUIRE_OK(gpt_region_end(region));
  }
  REQUIRE(empty_region(timer, "a\0b"));
  CHECK(Report::of(timer).counts() == R"(ab=4 a=4 abc=3 abd=1 a\x00b=3)");
}

TEST_CASE("a timer that is off gives null regions, and open ones still end") {
  const Timer timer("cpu");
  const gpt_region open = begin(timer, "before");
  REQUIRE_OK(gpt_timer_set_enabled(timer, 0));
  gpt_region off = begin(timer, "off");
  CHECK(off.id == 0);
  REQUIRE_OK(gpt_region_lap(off, "off", &off));
  REQUIRE_OK(gpt_region_end(off));
  REQUIRE_OK(gpt_region_end(open));
  REQUIRE_OK(gpt_timer_set_enabled(timer, 1));
  REQUIRE(empty_region(timer, "after"));
  CHECK(Report::of(timer).counts() == "before=1 after=1");
}

TEST_CASE("threads, tasks and timers nest apart, unless a parent is named") {
  const Timer timer("cpu");
  const Timer other("cpu");
  const gpt_region main = begin(timer, "main");
  const gpt_region first = begin_with(timer, "first task", {}, 1);
  const gpt_region second = begin_with(timer, "second task", {}, 2);
  std::thread([&] {
    empty_region(timer, "alone");
    gpt_region_end(begin_with(timer, "moved", {}, 1));
    const gpt_region worker = begin_with(timer, "worker", main, 0);
    empty_region(timer, "inner");
    gpt_region_end(worker);
  }).join();
  REQUIRE_OK(gpt_region_end(begin_with(timer, "top", {}, 0, GPT_REGION_AT_TOP)));
  CHECK(begin_with(other, "stray", main, 0).id == 0);
  REQUIRE(empty_region(other, "own"));
  for (const gpt_region region : {first, second, main}) REQUIRE_OK(gpt_region_end(region));

  const Report report = Report::of(timer);
  CHECK(report.info().rows == 8);
  CHECK(report.row({"main", "worker", "inner"}).count == 1);
  CHECK(report.row({"first task", "moved"}).count == 1);
  for (const char* name : {"second task", "alone", "top"}) CHECK(report.row({name}).count == 1);
  CHECK(Report::of(other).counts() == "own=1");
}

TEST_CASE_METHOD(ScriptedRegions,
                 "a new thread reuses an ended one's memory, but not its nesting") {
  stream.hold();
  gpt_region left_open{};
  std::thread([&] { gpt_region_begin(timer, "left open", &left_open); }).join();
  stream.release();
  // A recorder of its own would keep each thread's second region, and its marks, to the end.
  for (int thread = 0; thread < 200; ++thread) {
    std::thread([&] { empty_region(timer, "x") && empty_region(timer, "x"); }).join();
  }
  CHECK(context.live_marks < 100);
  REQUIRE_OK(gpt_region_end(left_open));
  CHECK(Report::of(timer).counts() == "left open=1 x=400");
}

TEST_CASE("resets from another thread lose no region, and count none twice") {
  constexpr uint64_t each = 300'000;
  const Timer timer("cpu");
  std::atomic<int> running = 2;
  const auto work = [&] {
    for (uint64_t round = 0; round < each; ++round) empty_region(timer, "x");
    --running;
  };
  const std::jthread threads[] = {std::jthread(work), std::jthread(work)};
  uint64_t seen = 0;
  for (bool last = false; !last; std::this_thread::sleep_for(std::chrono::microseconds(300))) {
    last = running == 0;
    const Report report = Report::of(timer, GPT_REPORT_RESET);
    if (report.info().rows != 0) seen += report.row({"x"}).count;
  }
  CHECK(seen == 2 * each);
}

TEST_CASE_METHOD(ScriptedRegions, "a forked child starts afresh, and is refused the device") {
  const Timer cpu("cpu");
  REQUIRE(empty_region(cpu, "parent's"));
  const gpt_region open = begin(cpu, "open");
  const gpt_region on_device = begin(timer, "open");
  const std::string result = in_child([&]() -> std::string {
    gpt_region region{};
    gpt_report report{};
    const char* csv = "";
    if (gpt_region_end(on_device) != GPT_ERROR_FORKED) return "ended a device region";
    if (gpt_region_begin(timer, "x", &region) != GPT_ERROR_FORKED) return "began a device region";
    if (!empty_region(cpu, "child's") || gpt_region_end(open) != GPT_OK) return gpt_last_error();
    gpt_process_report(nullptr, &report);
    gpt_report_format(report, GPT_FORMAT_CSV, &csv, nullptr);
    return csv;
  });
  CHECK_THAT(result, ContainsSubstring(R"("cpu","child's","child's",0,1,)") &&
                         !ContainsSubstring("parent's") && !ContainsSubstring("open"));
  REQUIRE_OK(gpt_region_end(open));
  REQUIRE_OK(gpt_region_end(on_device));
  CHECK(Report::of(cpu).counts() == "parent's=1 open=1");
}
