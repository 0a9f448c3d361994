#pragma once

#include <string>
#include <thread>

#include "tests/simulators/gpusim.h"
#include "tests/support/checks.hpp"

namespace test {

inline bool is_cuda() { return std::string(gpusim_backend()) == "cuda"; }

// "cuda:1" or "hip:1".
inline std::string numbered(int ordinal) {
  return gpusim_backend() + (":" + std::to_string(ordinal));
}

// Two freshly reset devices and a thread with no context. Breaking a vendor's rule fails the case.
struct Simulated {
  Simulated() {
    gpusim_set_current(nullptr);
    for (const int ordinal : {0, 1}) gpusim_context_destroy(gpusim_primary_context(ordinal));
    gpusim_reset();
    stream = gpusim_stream_create(0);
  }

  ~Simulated() {
    gpusim_release();
    gpusim_set_current(nullptr);
    CHECK(std::string(gpusim_last_violation()) == "");  // NOLINT(readability-container-size-empty)
  }

  const char* const backend = gpusim_backend();
  void* stream = nullptr;
};

// A timer and two points.
struct Pair {
  explicit Pair(const std::string& device, void* stream = nullptr)
      : timer(device.c_str(), stream) {}

  // Queues everything behind a hold, so that the host's delays stay out of the interval.
  void record_around(void* stream, int64_t work_ns) const {
    gpusim_hold(stream);
    REQUIRE_OK(gpt_record(start));
    gpusim_launch(stream, work_ns);
    REQUIRE_OK(gpt_record(stop));
    gpusim_release();
  }

  [[nodiscard]] int64_t ns() const { return elapsed_ns(start, stop); }

  // The stream is the work's: with any other than the timer's, the answer is not `work_ns`.
  [[nodiscard]] int64_t time(void* stream, int64_t work_ns) const {
    record_around(stream, work_ns);
    return ns();
  }

  const Timer timer;
  const Point start{timer};
  const Point stop{timer};
};

// The caller waits, so Catch2's assertions are safe in `body`, except those that throw.
template <class Body>
void on_another_thread(Body body) {
  std::thread(body).join();
}

}  // namespace test

#define SIMULATED_CASE(name) TEST_CASE_METHOD(test::Simulated, name, "[simulated]")
#define ONLY_IF(condition) \
  if (!(condition)) SKIP("this needs " #condition)
