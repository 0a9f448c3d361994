// A thread that is stuck in a driver holds up no other.
#include <future>

#include "tests/regions/fixture.hpp"

using namespace test;
using scripted::Call;

TEST_CASE_METHOD(ScriptedRegions,
                 "regions, steps and reports go on while a thread is in the driver") {
  const Timer cpu("cpu");
  REQUIRE_OK(gpt_trace_start("/dev/null"));
  for (const Call call : {Call::create_mark, Call::place, Call::poll, Call::place_anchor}) {
    const Timer device("scripted", &stream);
    // Long enough for a new anchor to be due.
    std::this_thread::sleep_for(std::chrono::milliseconds(15));
    context.hang_once(call);
    // In a task, so that this thread can share its recorder.
    auto stuck = std::async(std::launch::async, [&] {
      bool fine = true;
      for (int round = 0; round < 100; ++round)
        fine &= gpt_region_end(begin_with(device, "x", {}, 1)) == GPT_OK;
      return fine;
    });
    while (!context.is_hanging(call)) std::this_thread::yield();
    REQUIRE_OK(gpt_region_end(begin_with(device, "x", {}, 1)));
    REQUIRE_OK(gpt_step_begin(device, 1));
    REQUIRE(empty_region(Timer("cpu"), "new timer"));
    REQUIRE(empty_region(cpu, "beside"));
    CHECK(Report::of_process(GPT_REPORT_NO_WAIT).row({"beside"}).count > 0);
    context.let_go(call);
    CHECK(stuck.get());
    uint64_t counted = 0;
    const Report report = Report::of(device);
    for (size_t row = 0; row < report.info().rows; ++row) counted += report.row_at(row).count;
    CHECK(counted == 101);
  }
  REQUIRE_OK(gpt_trace_stop(nullptr, nullptr));
}
