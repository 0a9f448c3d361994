// Leaves main with live handles and pending work, and uses the library from static destructors
// that run before and after the driver's own. Any failure changes the exit code.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "gputimer.h"
#include "tests/opencl/workload.hpp"

using namespace test::opencl;

namespace {

void expect(gpt_status status, gpt_status expected) {
  if (status == expected) return;
  std::fprintf(stderr, "%s, not %s: %s\n", gpt_status_name(status), gpt_status_name(expected),
               gpt_last_error());
  _exit(1);
}

struct UsedAtExit {
  gpt_status expected = GPT_OK;
  gpt_timer timer{};
  gpt_stopwatch watch{};

  void start(const Queue& queue) {
    expect(gpt_timer_create("opencl", queue.get(), &timer), GPT_OK);
    expect(gpt_stopwatch_create(timer, &watch), GPT_OK);
    expect(gpt_stopwatch_start(watch), GPT_OK);
  }

  ~UsedAtExit() {
    if (timer.id == 0) return;
    int64_t ns = 0;
    expect(gpt_stopwatch_stop(watch), expected);
    expect(gpt_stopwatch_ns(watch, &ns), expected);
    expect(gpt_stopwatch_destroy(watch), GPT_OK);
    expect(gpt_timer_destroy(timer), GPT_OK);
  }
};

UsedAtExit older_than_the_driver{.expected = GPT_ERROR_SHUT_DOWN};

}  // namespace

int main() {
  const char* const platform = std::getenv("TEST_OPENCL_PLATFORM");
  Context* const context = shared_context(platform ? platform : pocl);
  if (!context) {
    std::puts("there is no such OpenCL device");
    return std::getenv("CI") ? 1 : 77;
  }
  static auto& queue = *new Queue(*context);
  older_than_the_driver.start(queue);
  static UsedAtExit younger_than_the_driver;
  younger_than_the_driver.start(queue);

  static auto& held = *new Queue(*context);
  static auto& never_destroyed = *new UsedAtExit;
  held.hold();
  never_destroyed.start(held);
}
