#include <chrono>
#include <thread>

#include "tests/support/checks.hpp"

using namespace test;

namespace {

struct Bracket {
  int64_t before_ns;
  int64_t after_ns;
};

Bracket record(gpt_point point) {
  const int64_t before_ns = gpt_now_ns();
  gpt_record(point);
  return {before_ns, gpt_now_ns()};
}

}  // namespace

// It has a run of its own, so that these are the first calls in the process.
TEST_CASE("the CPU timer agrees with the OS clock from the first call on", "[.first_calls]") {
  const Timer timer("cpu");
  const Point start(timer);
  const Point stop(timer);
  const Bracket first = record(start);
  for (const int pause_ms : {0, 0, 1, 30, 1000}) {
    std::this_thread::sleep_for(std::chrono::milliseconds(pause_ms));
    const Bracket second = record(stop);
    const int64_t ns = elapsed_ns(start, stop);
    const int64_t allowed_ns = 300 + ns / 10'000;
    CHECK(ns >= second.before_ns - first.after_ns - allowed_ns);
    CHECK(ns <= second.after_ns - first.before_ns + allowed_ns);
  }
}

TEST_CASE("gpt_now_ns is the steady clock") {
  const auto steady_ns = [] {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  };
  const int64_t before_ns = steady_ns();
  const int64_t ns = gpt_now_ns();
  CHECK(before_ns <= ns);
  CHECK(ns <= steady_ns());
}

TEST_CASE("nanoseconds convert to the other units") {
  CHECK(gpt_ns_to_us(1500) == 1.5);
  CHECK(gpt_ns_to_ms(-2'500'000) == -2.5);
  CHECK(gpt_ns_to_s(250'000'000) == 0.25);
}
