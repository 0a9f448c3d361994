// A held lane cannot finish, so a call that waits here by mistake hangs the test.
#include <chrono>
#include <future>
#include <thread>

#include "tests/conformance/fixture.hpp"

using namespace test;

CONFORMANCE_CASE("a pending point is not ready to any reader, and outputs stay untouched") {
  NEEDS(features.asynchronous);
  rig->hold(Lane::first);
  record_around_work(1 * ms);

  int64_t ns = 7;
  int64_t error_ns = 7;
  REQUIRE_NOT_READY(gpt_query(stop));
  REQUIRE_NOT_READY(gpt_wait(stop, 0));
  REQUIRE_NOT_READY(gpt_try_elapsed_ns(start, stop, &ns));
  if (can(GPT_CAN_TIMESTAMP)) REQUIRE_NOT_READY(gpt_timestamp_ns(stop, &ns, &error_ns));
  CHECK(ns == 7);
  CHECK(error_ns == 7);

  const int64_t before_ns = gpt_now_ns();
  REQUIRE_NOT_READY(gpt_wait(stop, 5 * ms));
  CHECK(gpt_now_ns() - before_ns >= 5 * ms);

  rig->release();
  CHECK(elapsed_ns(start, stop) > 0);
}

CONFORMANCE_CASE("polling alone is enough for a point to be reached") {
  record_around_work(1 * ms);
  const int64_t deadline_ns = gpt_now_ns() + 20 * seconds;
  while (gpt_query(stop) == GPT_NOT_READY && gpt_now_ns() < deadline_ns) std::this_thread::yield();
  REQUIRE_OK(gpt_query(stop));
}

CONFORMANCE_CASE("the latest record of a pending point wins") {
  NEEDS(features.asynchronous);
  rig->hold(Lane::first);
  record(start);
  record(stop);
  rig->launch(Lane::first, 4 * ms);
  record(stop);
  rig->release();
  CHECK(elapsed_ns(start, stop) >= 2 * ms);
}

CONFORMANCE_CASE("a waiter blocks no other call, and follows a record made meanwhile") {
  NEEDS(features.asynchronous);
  rig->hold(Lane::first);
  record(start);
  record(stop);
  auto waiter = std::async(std::launch::async, [&] {
    int64_t ns = 0;
    return gpt_elapsed_ns(start, stop, &ns) == GPT_OK ? ns : -1;
  });
  CHECK(waiter.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout);

  CHECK(gpt_query(stop) == GPT_NOT_READY);
  rig->launch(Lane::first, 4 * ms);
  CHECK(rig->record(stop, Lane::first) == GPT_OK);
  rig->release();
  CHECK(waiter.get() >= 2 * ms);
}

CONFORMANCE_CASE("a timestamp does not wait behind the application's work") {
  NEEDS(features.asynchronous && can(GPT_CAN_TIMESTAMP));
  record(start);
  REQUIRE_OK(gpt_wait(start, -1));
  const int64_t reached_ns = gpt_now_ns();
  rig->hold(Lane::first);
  rig->launch(Lane::first, 1 * ms);
  std::this_thread::sleep_for(std::chrono::milliseconds(12));

  int64_t ns = 0;
  int64_t error_ns = 0;
  REQUIRE_OK(gpt_timestamp_ns(start, &ns, &error_ns));
  CHECK(ns - error_ns <= reached_ns);
  rig->release();
}

CONFORMANCE_CASE("destroying a pending point or its timer does not wait") {
  NEEDS(features.asynchronous);
  gpt_timer doomed{};
  gpt_point first{};
  gpt_point second{};
  REQUIRE_OK(gpt_timer_create(rig->device(), rig->stream(Lane::first), &doomed));
  REQUIRE_OK(gpt_point_create(doomed, &first));
  REQUIRE_OK(gpt_point_create(doomed, &second));
  rig->hold(Lane::first);
  record(first);
  record(second);
  REQUIRE_OK(gpt_point_destroy(first));
  REQUIRE_OK(gpt_timer_destroy(doomed));
  REQUIRE_OK(gpt_point_destroy(second));

  // These reuse the marks that were given back while pending.
  record_around_work(2 * ms);
  rig->release();
  CHECK(elapsed_ns(start, stop) >= 1 * ms);
}
