#include <deque>

#include "tests/benchmarks/regions.hpp"
#include "tests/opencl/workload.hpp"

using namespace benchmark_harness;
using namespace test::opencl;

namespace {

cl_ulong stamp(const Event& event) {
  // A failed command has a status but no stamp.
  cl_int status = 0;
  clGetEventInfo(event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  cl_ulong value = 0;
  clGetEventProfilingInfo(event.get(), CL_PROFILING_COMMAND_END, sizeof value, &value, nullptr);
  return value;
}

// A region, or its stand-in, `count` times, and then the results.
void run_regions(gpt_timer timer, int count, const auto& body) {
  for (int region = 0; region < count; ++region) in_region(timer, "kernel", body);
  must(gpt_report_destroy(report_of(timer)));
}

void run_markers(const Queue& queue, int count, const auto& body) {
  std::deque<Event> markers;
  for (int region = 0; region < count; ++region) {
    markers.push_back(queue.marker());
    body();
    markers.push_back(queue.marker());
  }
  queue.finish();
  for (const Event& marker : markers) keep(stamp(marker));
}

void compare_loops(Queue& queue, gpt_timer timer) {
  const auto nothing = [] {};
  compare(
      "C: 1,000 regions and their report, OpenCL", [&] { run_regions(timer, 1000, nothing); },
      "raw markers, statuses and stamps", [&] { run_markers(queue, 1000, nothing); }, 1, "<= 1.15");

  const auto long_kernel = [&] { queue.launch(1'000'000); };
  compare(
      "C: 30 kernels of 1 ms, a region each, OpenCL", [&] { run_regions(timer, 30, long_kernel); },
      "untimed",
      [&] {
        for (int kernel = 0; kernel < 30; ++kernel) long_kernel();
        queue.finish();
      },
      1, "<= 1.01");

  const auto short_kernel = [&] { queue.launch(10'000); };
  gpt_stopwatch watch{};
  must(gpt_stopwatch_create(timer, &watch));
  compare(
      "C: 500 kernels of 10 us, a region each, OpenCL",
      [&] { run_regions(timer, 500, short_kernel); }, "a timer that waits at each end",
      [&] {
        for (int kernel = 0; kernel < 500; ++kernel) {
          int64_t ns = 0;
          must(gpt_stopwatch_start(watch));
          short_kernel();
          must(gpt_stopwatch_stop(watch));
          must(gpt_stopwatch_ns(watch, &ns));
        }
      },
      1, "<= 0.5");
}

void run_long(const Queue& queue, gpt_timer timer) {
  // Finishing now and then bounds the driver's queue, which is not the library's memory.
  auto thousand = [&] {
    for (int region = 0; region < 1000; ++region) empty_region(timer);
    queue.finish();
  };
  // The driver's own cost shifts severalfold within a run, so each tenth is taken against it.
  auto raw = [&] { run_markers(queue, 1000, [] {}); };
  const auto tenth_over_raw = [&] {
    std::vector<double> ratios(100);
    for (double& ratio : ratios) ratio = ns_per_call(1, thousand) / ns_per_call(1, raw);
    return median(ratios);
  };
  const double first = tenth_over_raw();
  const double before = resident_megabytes();
  ns_per_call(800, thousand);
  print_row("C: region, the last tenth of a million, OpenCL", tenth_over_raw(), "the first tenth",
            first, "of raw markers", "<= 1.1");
  print_row("C: memory after a million regions, OpenCL", resident_megabytes(), "after a tenth",
            before, "MB", "<= +1");
}

}  // namespace

int main() {
  Context* const context = shared_context();
  if (!context) return std::puts("opencl_regions: skipped, as PoCL is not installed") < 0;
  Queue queue(*context);
  const gpt_timer timer = make_timer("opencl", queue.get());
  compare_loops(queue, timer);
  run_long(queue, timer);
}
