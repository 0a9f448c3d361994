#include "tests/simulators/calls.hpp"

#include <pthread.h>

#include <cstdio>
#include <cstdlib>

namespace sim {
namespace {

constinit std::atomic<int> dead_code{success};

}  // namespace

void Machine::start() {
  if (std::exchange(started, true)) return;
  pthread_atfork(nullptr, nullptr, [] { dead_code = not_initialized; });
  std::atexit([] { dead_code = deinitialized; });
}

void Machine::violate(const std::string& what, int code) {
  ++violations;
  last_violation = std::string(current_call) + ": " + what;
  throw Refusal{code};
}

int refuse_dead_driver(const char* name) {
  const int code = dead_code.load(std::memory_order_relaxed);
  if (code == deinitialized) {
    // No test is left to count a violation, and a real driver may crash here too.
    std::fprintf(stderr, "gpusim: %s was called after the driver shut down\n", name);
    std::abort();
  }
  return code;
}

int begin_call(Machine& machine, const char* name) {
  machine.current_call = name;
  if (machine.calls_until_failure == 0 || --machine.calls_until_failure > 0) return success;
  machine.failed_call = name;
  return machine.failure_code;
}

}  // namespace sim
