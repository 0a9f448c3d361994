#include <deque>
#include <thread>

#include "tests/benchmarks/regions.hpp"
#include "tests/sycl/workload.hpp"

using namespace benchmark_harness;

namespace {

uint64_t stamp(const sycl::event& event) {
  return event.get_profiling_info<sycl::info::event_profiling::command_end>();
}

void compare_intervals(sycl::queue& queue, gpt_timer timer, gpt_stopwatch watch) {
  compare(
      "C: interval, SYCL",
      [&] {
        int64_t ns = 0;
        must(gpt_record(watch.start));
        must(gpt_record(watch.stop));
        must(gpt_elapsed_ns(watch.start, watch.stop, &ns));
      },
      "raw barrier calls",
      [&] {
        const sycl::event start = queue.ext_oneapi_submit_barrier();
        sycl::event stop = queue.ext_oneapi_submit_barrier();
        stop.wait();
        keep(stamp(stop) - stamp(start));
      },
      1000, "<= 1.15");
  compare(
      "C: 500 regions and their report, SYCL",
      [&] {
        for (int region = 0; region < 500; ++region) empty_region(timer);
        must(gpt_report_destroy(report_of(timer)));
      },
      "raw barrier calls",
      [&] {
        std::deque<sycl::event> marks;
        for (int mark = 0; mark < 1000; ++mark) marks.push_back(queue.ext_oneapi_submit_barrier());
        queue.wait();
        for (const sycl::event& mark : marks) keep(stamp(mark));
      },
      1, "<= 1.15");
}

double bench_ns(gpt_timer timer, const auto& work) {
  gpt_bench_options options{};
  options.size = sizeof options;
  options.cache = GPT_CACHE_WARM;
  options.batch = 1;
  gpt_bench bench{};
  gpt_bench_step step{};
  step.size = sizeof step;
  must(gpt_bench_create(timer, &options, &bench));
  must(gpt_bench_add(bench, "work", 0, 0));
  for (must(gpt_bench_next(bench, &step)); step.action == GPT_BENCH_RUN;
       must(gpt_bench_next(bench, &step))) {
    must(gpt_bench_start(bench));
    work();
    must(gpt_bench_stop(bench));
  }
  gpt_bench_result result{};
  result.size = sizeof result;
  must(gpt_bench_get_result(bench, 0, &result));
  must(gpt_bench_destroy(bench));
  return result.ns;
}

void compare_accuracy(sycl::queue& queue, gpt_timer timer, gpt_stopwatch watch) {
  uint32_t* const result = sycl::malloc_device<uint32_t>(1, queue);
  constexpr int64_t trial_steps = 1'000'000;
  test::spin(queue, result, trial_steps).wait();
  const int64_t steps_per_us =
      trial_steps * 1000 / test::own_ns(test::spin(queue, result, trial_steps));

  std::vector<double> ours;
  std::vector<double> own;
  for (int round = 0; round < 41; ++round) {
    int64_t ns = 0;
    must(gpt_stopwatch_start(watch));
    const sycl::event kernel = test::spin(queue, result, 5000 * steps_per_us);
    must(gpt_stopwatch_stop(watch));
    must(gpt_stopwatch_ns(watch, &ns));
    ours.push_back(gpt_ns_to_us(ns));
    own.push_back(gpt_ns_to_us(test::own_ns(kernel)));
  }
  print_row("C: reading of a 5 ms kernel, SYCL", median(ours), "its own event", median(own), "us",
            "<= 1.01");

  std::vector<sycl::event> kernels;
  const double gated_ns = bench_ns(timer, [&] {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    kernels.push_back(test::spin(queue, result, 50 * steps_per_us));
  });
  own.clear();
  for (const sycl::event& kernel : kernels) own.push_back(gpt_ns_to_us(test::own_ns(kernel)));
  print_row("C: bench of a 50 us kernel behind 200 us of host work, SYCL", gated_ns / 1000,
            "its own event", median(own), "us", "");
  sycl::free(result, queue);
}

void run_long(sycl::queue& queue, gpt_timer timer) {
  // Waiting now and then bounds the driver's queue, which is not the library's memory.
  auto thousand = [&] {
    for (int region = 0; region < 1000; ++region) empty_region(timer);
    queue.wait();
  };
  ns_per_call(100, thousand);
  const double before = resident_megabytes();
  ns_per_call(900, thousand);
  print_row("C: memory after a million regions, SYCL", resident_megabytes(), "after a tenth",
            before, "MB", "<= +1");
}

}  // namespace

int main() try {
  sycl::queue queue({sycl::property::queue::in_order(), sycl::property::queue::enable_profiling()});
  const gpt_timer timer = make_timer("sycl", &queue);
  gpt_stopwatch watch{};
  must(gpt_stopwatch_create(timer, &watch));
  compare_intervals(queue, timer, watch);
  compare_accuracy(queue, timer, watch);
  run_long(queue, timer);
} catch (const sycl::exception& failure) {
  std::printf("sycl: skipped: %s\n", failure.what());
}
