// Memory stays flat however many points come and go.
#include "tests/benchmarks/harness.hpp"
#include "tests/opencl/workload.hpp"

using namespace benchmark_harness;

namespace {

void run_cycles(gpt_timer timer, int cycles) {
  for (int cycle = 1; cycle <= cycles; ++cycle) {
    gpt_point point{};
    must(gpt_point_create(timer, &point));
    must(gpt_record(point));
    // Without this a driver's queue, which is not the library's memory, could grow without bound.
    if (cycle % 100 == 0) must(gpt_wait(point, -1));
    must(gpt_point_destroy(point));
  }
}

void measure(const char* operation, const char* device, void* stream, int cycles) {
  gpt_timer timer{};
  must(gpt_timer_create(device, stream, &timer));
  run_cycles(timer, 1000);
  const double before = resident_megabytes();
  run_cycles(timer, cycles);
  print_row(operation, resident_megabytes(), "after a thousand", before, "MB", "<= +1");
  must(gpt_timer_destroy(timer));
}

}  // namespace

int main() {
  measure("C: memory after 10 million points, CPU", "cpu", nullptr, 10'000'000);
  if (test::opencl::Context* const context = test::opencl::shared_context()) {
    const test::opencl::Queue queue(*context);
    measure("C: memory after a million points, OpenCL", "opencl", queue.get(), 1'000'000);
  }
}
