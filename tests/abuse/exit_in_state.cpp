// Returns from main in the named state. The test is that the process then ends with code 0.
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <string_view>
#include <thread>

#include "tests/abuse/tour.hpp"

namespace {

void require(bool holds) {
  if (holds) return;
  std::fprintf(stderr, "unexpected: %s\n", gpt_last_error());
  _exit(1);
}

// Never destroyed, as a driver's objects are not.
scripted::Context& context = *new scripted::Context;
scripted::Stream& stream = *new scripted::Stream(context);
gpt_timer timer;
gpt_point point;

// Made before any driver starts, and so destroyed after they have all gone.
struct LateUser {
  bool active = false;
  bool expects_open_gate = false;
  ~LateUser() {
    // A real driver's exit handler would wait for ever behind a closed one.
    if (expects_open_gate) require(!stream.end().held());
    if (!active) return;
    const int64_t places = context.calls(scripted::Call::place);
    const int marks = context.live_marks;
    require(gpt_record(point) == GPT_ERROR_SHUT_DOWN);
    require(gpt_point_destroy(point) == GPT_OK && gpt_timer_destroy(timer) == GPT_OK);
    require(context.calls(scripted::Call::place) == places && context.live_marks == marks);
    require(test::take_tour(nullptr) == GPT_OK);
  }
} late_user;

void leave_regions_pending() {
  gpt_region ended{};
  gpt_region open{};
  stream.hold();
  require(gpt_region_begin(timer, "open", &open) == GPT_OK);
  require(gpt_region_begin(timer, "ended", &ended) == GPT_OK && gpt_region_end(ended) == GPT_OK);
}

void leave_a_gate_closed() {
  static gpt_bench bench;
  gpt_bench_step step{};
  step.size = sizeof step;
  require(gpt_bench_create(timer, nullptr, &bench) == GPT_OK &&
          gpt_bench_add(bench, "work", 0, 0) == GPT_OK);
  for (;;) {
    require(gpt_bench_next(bench, &step) == GPT_OK && gpt_bench_start(bench) == GPT_OK);
    stream.advance(50'000);
    if (stream.end().held()) return;
    require(gpt_bench_stop(bench) == GPT_OK);
  }
}

void leave_a_waiter_blocked() {
  stream.hold();
  require(gpt_record(point) == GPT_OK);
  std::thread([] { gpt_wait(point, -1); }).detach();
}

void leave_threads_busy() {
  for (scripted::Stream* used : {&stream, static_cast<scripted::Stream*>(nullptr)}) {
    std::thread([used] {
      for (;;) test::take_tour(used);
    }).detach();
  }
}

}  // namespace

int main(int /*count*/, char** arguments) {
  require(gpt_timer_create("scripted", &stream, &timer) == GPT_OK);
  require(gpt_point_create(timer, &point) == GPT_OK && gpt_record(point) == GPT_OK);

  const std::string_view state = arguments[1];
  if (state == "pending_regions") {
    require(gpt_trace_start("exit-trace.json") == GPT_OK);
    leave_regions_pending();
  } else if (state == "closed_gate") {
    leave_a_gate_closed();
    late_user.expects_open_gate = true;
  } else if (state == "blocked_waiter") {
    leave_a_waiter_blocked();
  } else if (state == "busy_threads") {
    leave_threads_busy();
  } else {
    require(state == "late_destructor");
    late_user.active = true;
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
}
