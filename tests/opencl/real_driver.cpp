// What the conformance suite leaves out, on each real runtime and kind of queue.
#include <chrono>
#include <deque>
#include <thread>

#include "tests/opencl/runtime.hpp"

using namespace test;
using namespace test::opencl;

TEST_CASE_METHOD(Timed, "an interval around a 5 ms kernel is within 1% of the kernel's own event") {
  CHECK(std::string(timer.info().method) == "marker");
  CHECK(holds_once([&] {
    // Held, so that the host's delays on a busy machine are no part of the interval.
    queue.hold();
    const Event kernel = record_around(queue, start, stop, 5 * ms);
    queue.release();
    const int64_t ns = elapsed_ns(start, stop);
    const int64_t kernel_ns = own_ns(kernel.get());
    REQUIRE(ns >= kernel_ns);
    return ns - kernel_ns <= kernel_ns / 100;
  }));
}

TEST_CASE_METHOD(Timed, "work does not overtake the mark") {
  queue.hold();
  queue.launch(10 * ms);
  const Event kernel = record_around(queue, start, stop, 2 * ms);
  queue.release();
  const Point kernel_start(timer);
  REQUIRE_OK(gpt_point_adopt(kernel_start, kernel.get(), GPT_EDGE_START, GPT_BORROWED));
  CHECK(elapsed_ns(start, kernel_start) >= 0);
  CHECK(elapsed_ns(start, stop) >= own_ns(kernel.get()));
}

TEST_CASE_METHOD(Timed, "a kernel does not appear before its launch") {
  CHECK(holds_once([&] {
    const int64_t launched_ns = gpt_now_ns();
    REQUIRE_OK(gpt_point_adopt(start, queue.launch(100 * us).release(), GPT_EDGE_START, GPT_OWNED));
    REQUIRE_OK(gpt_wait(start, -1));
    int64_t ns = 0;
    int64_t error_ns = 0;
    REQUIRE_OK(gpt_timestamp_ns(start, &ns, &error_ns));
    REQUIRE(ns + error_ns >= launched_ns);
    REQUIRE(ns - error_ns <= gpt_now_ns());
    return error_ns < 100 * us;
  }));
}

TEST_CASE_METHOD(Timed, "a queue without profiling is refused, with the name of the flag") {
  Queue plain(context_under_test(), 0);
  constexpr const char* flag = "CL_QUEUE_PROFILING_ENABLE";
  gpt_timer refused{};
  REQUIRE_ERROR(gpt_timer_create("opencl", plain.get(), &refused), GPT_ERROR_NO_PROFILING, flag);
  REQUIRE_ERROR(gpt_record_on(start, plain.get()), GPT_ERROR_NO_PROFILING, flag);

  plain.hold();
  const Event kernel = plain.launch(100 * us);
  REQUIRE_ERROR(gpt_point_adopt(start, kernel.get(), GPT_EDGE_END, GPT_OWNED),
                GPT_ERROR_NO_PROFILING, flag);
  plain.release();
  plain.finish();
  REQUIRE_ERROR(gpt_point_adopt(start, kernel.get(), GPT_EDGE_END, GPT_OWNED),
                GPT_ERROR_NO_PROFILING, flag);

  record_around(queue, start, stop, 100 * us);
  CHECK(elapsed_ns(start, stop) > 0);
}

TEST_CASE_METHOD(Timed, "a null queue is refused") {
  gpt_timer refused{};
  for (const char* name : {"opencl", "opencl:0"}) {
    REQUIRE_ERROR(gpt_timer_create(name, nullptr, &refused), GPT_ERROR_INVALID_ARGUMENT, "is null");
  }
  REQUIRE_ERROR(gpt_record_on(start, nullptr), GPT_ERROR_INVALID_ARGUMENT, "is null");
}

TEST_CASE_METHOD(Timed, "user events and events of other contexts cannot be adopted") {
  const Event user(clCreateUserEvent(context_under_test().get(), nullptr));
  check(clSetUserEventStatus(user.get(), CL_COMPLETE), "clSetUserEventStatus");
  REQUIRE_ERROR(gpt_point_adopt(start, user.get(), GPT_EDGE_END, GPT_BORROWED),
                GPT_ERROR_NO_PROFILING, "user event");

  Context other(context_under_test().device());
  REQUIRE_ERROR(gpt_point_adopt(start, Queue(other).marker().get(), GPT_EDGE_END, GPT_BORROWED),
                GPT_ERROR_DEVICE_MISMATCH, "another OpenCL context");
}

TEST_CASE_METHOD(Timed, "a failed command is an error to every reader, and other queues go on") {
  if (context_under_test().device() != find_device(pocl)) {
    SKIP("only PoCL passes a user event's failure on; Intel's runtime hides it, or crashes");
  }
  const Queue doomed(context_under_test(), order_under_test());
  const Event cause(clCreateUserEvent(context_under_test().get(), nullptr));
  cl_event waits_for = cause.get();
  cl_event command = nullptr;
  check(clEnqueueMarkerWithWaitList(doomed.get(), 1, &waits_for, &command), "the marker");

  const Point behind(timer);
  REQUIRE_OK(gpt_record(start));
  REQUIRE_OK(gpt_point_adopt(stop, command, GPT_EDGE_END, GPT_OWNED));
  REQUIRE_OK(gpt_record_on(behind, doomed.get()));
  REQUIRE_NOT_READY(gpt_query(stop));
  check(clSetUserEventStatus(cause.get(), CL_OUT_OF_RESOURCES), "clSetUserEventStatus");

  int64_t ns = 7;
  for (const gpt_point failed : {gpt_point(stop), gpt_point(behind)}) {
    REQUIRE_ERROR(gpt_wait(failed, -1), GPT_ERROR_WORK_FAILED, "failed");
    REQUIRE_ERROR(gpt_elapsed_ns(start, failed, &ns), GPT_ERROR_WORK_FAILED, "failed");
    REQUIRE_ERROR(gpt_timestamp_ns(failed, &ns, nullptr), GPT_ERROR_WORK_FAILED, "failed");
  }
  CHECK(ns == 7);
  record_around(queue, start, stop, 100 * us);
  CHECK(elapsed_ns(start, stop) > 0);
}

TEST_CASE("a timer outlives the application's queue and context") {
  auto context = std::make_unique<Context>(context_under_test().device());
  auto queue = std::make_unique<Queue>(*context, order_under_test());
  const Timer timer("opencl", queue->get());
  queue.reset();
  context.reset();
  const Point start(timer);
  const Point stop(timer);
  REQUIRE_OK(gpt_record(start));
  REQUIRE_OK(gpt_wait(start, -1));
  REQUIRE_OK(gpt_record(stop));
  CHECK(elapsed_ns(start, stop) > 0);
}

TEST_CASE_METHOD(Timed,
                 "a busy device makes the probe slow, and fails neither it nor a timestamp") {
  REQUIRE_OK(gpt_record(start));
  REQUIRE_OK(gpt_wait(start, -1));
  const int64_t reached_ns = gpt_now_ns();

  // A kernel for each of the device's threads.
  cl_uint units = 0;
  check(clGetDeviceInfo(context_under_test().device(), CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units,
                        &units, nullptr),
        "clGetDeviceInfo");
  std::deque<Queue> busy;
  while (busy.size() < units) {
    busy.emplace_back(context_under_test()).launch(100 * ms);
    check(clFlush(busy.back().get()), "clFlush");
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(12));

  int64_t ns = 0;
  int64_t error_ns = 0;
  REQUIRE_OK(gpt_timestamp_ns(start, &ns, &error_ns));
  CHECK(ns - error_ns <= reached_ns);

  Context fresh(context_under_test().device());
  CHECK(std::string(Timer("opencl", Queue(fresh).get()).info().method) == "marker");
}
