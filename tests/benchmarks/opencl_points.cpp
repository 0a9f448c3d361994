#include <cstdint>

#include "tests/benchmarks/harness.hpp"
#include "tests/opencl/workload.hpp"

using namespace benchmark_harness;
using namespace test::opencl;

namespace {

cl_ulong stamp(cl_event event, cl_profiling_info which = CL_PROFILING_COMMAND_END) {
  cl_ulong value = 0;
  clGetEventProfilingInfo(event, which, sizeof value, &value, nullptr);
  return value;
}

void wait_for(cl_event event) { clWaitForEvents(1, &event); }

void compare_intervals(const Queue& queue, gpt_stopwatch watch) {
  constexpr int calls = 1000;
  int64_t ns = 0;
  const auto raw = [&] {
    const Event start = queue.marker();
    const Event stop = queue.marker();
    wait_for(stop.get());
    keep(stamp(stop.get()) - stamp(start.get()));
  };
  compare(
      "C: interval, OpenCL",
      [&] {
        must(gpt_record(watch.start));
        must(gpt_record(watch.stop));
        must(gpt_elapsed_ns(watch.start, watch.stop, &ns));
      },
      "raw marker calls", raw, calls, "<= 1.1");
  compare(
      "C: interval through a wait with a timeout, OpenCL",
      [&] {
        must(gpt_record(watch.start));
        must(gpt_record(watch.stop));
        must(gpt_wait(watch.stop, 100'000'000));
        must(gpt_try_elapsed_ns(watch.start, watch.stop, &ns));
      },
      "raw marker calls", raw, calls, "<= 1.1");
}

void compare_readings(Queue& queue, gpt_stopwatch watch) {
  int64_t ns = 0;
  compare(
      "C: record, wait and timestamp, OpenCL",
      [&] {
        must(gpt_record(watch.stop));
        must(gpt_wait(watch.stop, -1));
        must(gpt_timestamp_ns(watch.stop, &ns, nullptr));
      },
      "raw marker calls, on the device's clock",
      [&] {
        const Event marker = queue.marker();
        wait_for(marker.get());
        keep(stamp(marker.get()));
      },
      1000);

  const Event kernel = queue.launch(1000);
  queue.finish();
  compare(
      "C: adopt and read a kernel's event, OpenCL",
      [&] {
        must(gpt_point_adopt(watch.start, kernel.get(), GPT_EDGE_START, GPT_BORROWED));
        must(gpt_point_adopt(watch.stop, kernel.get(), GPT_EDGE_END, GPT_BORROWED));
        must(gpt_elapsed_ns(watch.start, watch.stop, &ns));
      },
      "raw wait and two reads", [&] { keep(own_ns(kernel.get())); }, 10'000);
}

void compare_accuracy(Queue& queue, gpt_stopwatch watch) {
  std::vector<double> ours;
  std::vector<double> own;
  for (int round = 0; round < 41; ++round) {
    int64_t ns = 0;
    must(gpt_stopwatch_start(watch));
    const Event kernel = queue.launch(5'000'000);
    must(gpt_stopwatch_stop(watch));
    must(gpt_stopwatch_ns(watch, &ns));
    ours.push_back(gpt_ns_to_us(ns));
    own.push_back(gpt_ns_to_us(own_ns(kernel.get())));
  }
  print_row("C: reading of a 5 ms kernel, OpenCL", median(ours), "its own event", median(own), "us",
            "<= 1.01");
}

void make_timer(const Queue& queue) {
  gpt_timer timer{};
  must(gpt_timer_create("opencl", queue.get(), &timer));
  must(gpt_timer_destroy(timer));
}

void compare_creation(Context& context, const Queue& queue) {
  compare(
      "C: create and destroy a timer, OpenCL", [&] { make_timer(queue); },
      "create and release a queue", [&] { keep(Queue(context).get()); }, 1000);
  compare(
      "C: a new context and its first timer, OpenCL",
      [&] {
        Context fresh(context.device());
        make_timer(Queue(fresh));
      },
      "a new context and its first marker",
      [&] {
        Context fresh(context.device());
        wait_for(Queue(fresh).marker().get());
      },
      2);
}

}  // namespace

int main() {
  Context* const context = shared_context();
  if (!context) return std::puts("opencl_points: skipped, as PoCL is not installed") < 0;
  Queue queue(*context);
  gpt_timer timer{};
  gpt_stopwatch watch{};
  must(gpt_timer_create("opencl", queue.get(), &timer));
  must(gpt_stopwatch_create(timer, &watch));
  compare_intervals(queue, watch);
  compare_readings(queue, watch);
  compare_accuracy(queue, watch);
  compare_creation(*context, queue);
}
