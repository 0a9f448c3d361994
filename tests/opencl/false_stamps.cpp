// Drivers whose stamps are false from the start, or become so after the probe has passed them.
#include <catch2/generators/catch_generators.hpp>
#include <chrono>
#include <thread>

#include "tests/opencl/runtime.hpp"
#include "tests/opencl/shim.hpp"

using namespace test;
using namespace test::opencl;
using shim::Injection;
using shim::Reading;

namespace {

cl_ulong early_marks(const Reading& read) { return read.is_mark() ? read.queued : read.value; }
cl_ulong zero_marks(const Reading& read) { return read.is_mark() ? 0 : read.value; }
cl_ulong zero_barriers(const Reading& read) {
  return read.command == CL_COMMAND_BARRIER ? 0 : read.value;
}
cl_ulong zeros(const Reading& /*read*/) { return 0; }
cl_ulong swapped_edges(const Reading& read) {
  return read.which == CL_PROFILING_COMMAND_START ? read.end + 1 : read.start;
}
// Apple silicon's ticks are 125/3 ns long.
cl_ulong ticks_for_ns(const Reading& read) { return read.value * 3 / 125; }
cl_ulong scaled_twice(const Reading& read) { return read.value * 125 / 3; }
cl_ulong narrow_counter(const Reading& read) { return read.value % (1 << 17) + 1; }

// A context that has not been probed. The fault is in place before its first timer.
struct Unprobed {
  Context context{context_under_test().device()};
  Queue queue{context, GENERATE(in_order, out_of_order)};

  // Work that needs no compiler, which would make each fresh context slow.
  Event fill() const {
    constexpr size_t bytes = 8 << 20;
    const Owned<cl_mem> buffer(
        clCreateBuffer(context.get(), CL_MEM_READ_WRITE, bytes, nullptr, nullptr));
    cl_event event = nullptr;
    check(clEnqueueFillBuffer(queue.get(), buffer.get(), &bytes, sizeof bytes, 0, bytes, 0, nullptr,
                              &event),
          "clEnqueueFillBuffer");
    return Event(event);
  }

  void require_right_intervals(const Timer& timer) {
    const Point start(timer);
    const Point stop(timer);
    const Point work_start(timer);
    const Event earlier = fill();
    REQUIRE_OK(gpt_record(start));
    const Event work = fill();
    REQUIRE_OK(gpt_record(stop));
    REQUIRE_OK(gpt_point_adopt(work_start, work.get(), GPT_EDGE_START, GPT_BORROWED));
    CHECK(elapsed_ns(start, work_start) >= 0);
    CHECK(elapsed_ns(work_start, stop) >= own_ns(work.get()));
    REQUIRE_OK(gpt_point_adopt(stop, earlier.get(), GPT_EDGE_END, GPT_BORROWED));
    CHECK(elapsed_ns(stop, start) >= 0);
  }

  void require_refusal(const shim::Distortion& fault, const char* reason) const {
    gpt_timer refused{};
    {
      const Injection injection({.stamp = fault});
      REQUIRE_ERROR(gpt_timer_create("opencl", queue.get(), &refused), GPT_ERROR_UNRELIABLE_DEVICE,
                    reason);
    }
    CHECK(refused.id == 0);
    CHECK(std::string(Timer("opencl", queue.get()).info().method) == "marker");
  }
};

}  // namespace

TEST_CASE_METHOD(Unprobed, "milliseconds do not read as microseconds where markers are false") {
  const Injection injection({.stamp = GENERATE(&early_marks, &zero_marks)});
  const Timer timer("opencl", queue.get());
  CHECK(std::string(timer.info().method) == "buffer fill");
  require_right_intervals(timer);
  REQUIRE_ERROR(gpt_point_adopt(Point(timer), queue.marker().get(), GPT_EDGE_END, GPT_BORROWED),
                GPT_ERROR_UNRELIABLE_DEVICE, "stamps markers falsely");
}

TEST_CASE_METHOD(Unprobed, "markers stand in for barriers that are stamped with zero") {
  const Injection injection({.stamp = zero_barriers});
  const Timer timer("opencl", queue.get());
  CHECK(std::string(timer.info().method) == "marker");
  require_right_intervals(timer);
}

TEST_CASE_METHOD(Unprobed, "a driver that gives only zeros is refused") {
  require_refusal(zeros, "timestamp of zero");
}

TEST_CASE_METHOD(Unprobed, "a driver whose commands end before they start is refused") {
  require_refusal(swapped_edges, "a command ran from");
}

TEST_CASE_METHOD(Unprobed, "a driver whose clock has the wrong scale is refused") {
  require_refusal(GENERATE(&ticks_for_ns, &scaled_twice), "host clock");
}

TEST_CASE_METHOD(Unprobed, "a driver whose counter wraps all the time is refused") {
  require_refusal(narrow_counter, "false timestamps");
}

TEST_CASE_METHOD(Timed, "a copy does not take 7e10 seconds when a stamp goes missing") {
  const Event kernel = record_around(queue, start, stop, 100 * us);
  queue.finish();
  int64_t ns = 7;
  {
    const Injection injection({.stamp = zeros});
    REQUIRE_ERROR(gpt_elapsed_ns(start, stop, &ns), GPT_ERROR_BAD_TIMESTAMP, "zero");
  }
  {
    const Injection injection({.refuse = [](std::string_view call) {
      return call == "clGetEventProfilingInfo" ? CL_PROFILING_INFO_NOT_AVAILABLE : CL_SUCCESS;
    }});
    REQUIRE_ERROR(gpt_elapsed_ns(start, stop, &ns), GPT_ERROR_BAD_TIMESTAMP, "no timestamp");
  }
  CHECK(ns == 7);
  CHECK(elapsed_ns(start, stop) >= own_ns(kernel.get()));
}

TEST_CASE_METHOD(Timed, "neither edge of a command with impossible stamps is believed") {
  const auto no_start = +[](const Reading& read) {
    return read.which == CL_PROFILING_COMMAND_START ? 0 : read.value;
  };
  const Injection injection({.stamp = GENERATE_COPY(no_start, &swapped_edges)});
  const gpt_edge edge = GENERATE(as<gpt_edge>{}, GPT_EDGE_START, GPT_EDGE_END);
  REQUIRE_OK(gpt_point_adopt(start, queue.launch(100 * us).get(), edge, GPT_BORROWED));
  REQUIRE_ERROR(gpt_wait(start, -1), GPT_ERROR_BAD_TIMESTAMP, "a command ran from");
}

TEST_CASE_METHOD(Timed, "slightly reversed marks keep their sign") {
  cl_ulong stamp = 5'000'000;
  const Injection injection({.stamp = [&](const Reading& /*read*/) { return stamp; }});
  record_around(queue, start, stop, 100 * us);
  REQUIRE_OK(gpt_wait(start, -1));
  stamp -= 1'780'000;
  CHECK(elapsed_ns(start, stop) == -1'780'000);
}

TEST_CASE_METHOD(Timed, "a counter that wraps does not turn 42 ms into minus two hours") {
  const Event kernel = record_around(queue, start, stop, 1 * ms);
  const int64_t kernel_ns = own_ns(kernel.get());
  cl_ulong wrap_at = 0;
  check(clGetEventProfilingInfo(kernel.get(), CL_PROFILING_COMMAND_START, sizeof wrap_at, &wrap_at,
                                nullptr),
        "clGetEventProfilingInfo");
  wrap_at += kernel_ns / 2;
  const auto counter_of = [wrap_at](cl_ulong mask) {
    return [=](const Reading& read) { return (read.value - wrap_at) & mask; };
  };

  SECTION("at 64 bits, the difference is still right") {
    const Injection injection({.stamp = counter_of(CL_ULONG_MAX)});
    CHECK(elapsed_ns(start, stop) >= kernel_ns);
  }
  SECTION("at a width that OpenCL does not tell, it is an error") {
    const Injection injection({.stamp = counter_of((cl_ulong{1} << 43) - 1)});
    int64_t ns = 0;
    REQUIRE_ERROR(gpt_elapsed_ns(start, stop, &ns), GPT_ERROR_BAD_TIMESTAMP, "wrapped or jumped");
  }
}

TEST_CASE_METHOD(Timed, "a scale that goes wrong after the probe is caught by the host clock") {
  const Injection injection({.stamp = GENERATE(&ticks_for_ns, &scaled_twice)});
  REQUIRE_OK(gpt_record(start));
  REQUIRE_OK(gpt_wait(start, -1));
  CHECK(holds_once([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(15));
    REQUIRE_OK(gpt_record(stop));
    int64_t ns = 0;
    return gpt_elapsed_ns(start, stop, &ns) == GPT_ERROR_BAD_TIMESTAMP;
  }));
}

TEST_CASE_METHOD(Unprobed, "a device that is slow to reach the first anchor still has timestamps") {
  // Every command looks unfinished until something has been waited for since it was queued.
  bool waited = false;
  const auto watch = [&](std::string_view call) {
    if (call.starts_with("clEnqueue")) waited = false;
    if (call == "clWaitForEvents") waited = true;
    return CL_SUCCESS;
  };
  const auto delay = [&](cl_uint what, void* answer) {
    if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && !waited) {
      *static_cast<cl_int*>(answer) = CL_RUNNING;
    }
  };
  const Injection injection({.refuse = watch, .rewrite = delay});
  const Timer timer("opencl", queue.get());
  const Point point(timer);
  REQUIRE_OK(gpt_record(point));
  REQUIRE_OK(gpt_wait(point, -1));
  waited = false;
  int64_t ns = 0;
  REQUIRE_OK(gpt_timestamp_ns(point, &ns, nullptr));
}

TEST_CASE_METHOD(Unprobed, "polling is enough where work starts only on a flush") {
  const Injection injection({.wait_for_flush = true});
  const Timer timer("opencl", queue.get());
  const Point point(timer);
  const Queue second(context);
  const auto require_polling_reaches = [&] {
    REQUIRE_NOT_READY(gpt_query(point));
    REQUIRE_OK(gpt_wait(point, 20 * seconds));
  };
  for (int round = 0; round < 2; ++round) {
    REQUIRE_OK(gpt_record(point));
    require_polling_reaches();
  }
  REQUIRE_OK(gpt_point_adopt(point, fill().release(), GPT_EDGE_END, GPT_OWNED));
  require_polling_reaches();
  REQUIRE_OK(gpt_record_on(point, second.get()));
  require_polling_reaches();
  int64_t ns = 0;
  CHECK(holds_once([&] { return gpt_timestamp_ns(point, &ns, nullptr) == GPT_OK; }));
}
