// The runtime under test, which ctest chooses through the environment.
#pragma once

#include <cstdlib>

#include "tests/opencl/workload.hpp"
#include "tests/support/checks.hpp"

namespace test::opencl {

inline Context& context_under_test() {
  const char* const chosen = std::getenv("TEST_OPENCL_PLATFORM");
  const std::string platform = chosen ? chosen : pocl;
  Context* const context = shared_context(platform);
  if (!context) skip_for_missing_runtime("there is no OpenCL device of \"" + platform + '"');
  return *context;
}

inline cl_command_queue_properties order_under_test() {
  return std::getenv("TEST_OPENCL_OUT_OF_ORDER") ? out_of_order : in_order;
}

// A timer on a fresh queue of the shared context, and two points.
struct Timed {
  Queue queue{context_under_test(), order_under_test()};
  const Timer timer{"opencl", queue.get()};
  const Point start{timer};
  const Point stop{timer};
};

// Records both points around a kernel, and gives the kernel's event.
inline Event record_around(Queue& queue, gpt_point start, gpt_point stop, int64_t ns) {
  REQUIRE_OK(gpt_record(start));
  Event kernel = queue.launch(ns);
  REQUIRE_OK(gpt_record(stop));
  return kernel;
}

// Load spoils some tries, so a bound on precision needs to hold only once.
template <class Attempt>
bool holds_once(Attempt attempt) {
  for (const int64_t deadline_ns = gpt_now_ns() + 30 * seconds; gpt_now_ns() < deadline_ns;) {
    if (attempt()) return true;
  }
  return false;
}

}  // namespace test::opencl
