// Times a kernel between two points, and compares that with the kernel's own event.
//
//   icpx -fsycl kernel.cpp $(pkg-config --cflags --libs gputimer)
#include <gputimer.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sycl/sycl.hpp>

namespace {

void check(gpt_status status) {
  if (status == GPT_OK) return;
  std::fprintf(stderr, "%s\n", gpt_last_error());
  std::exit(1);
}

constexpr size_t count = 16;

sycl::event churn(sycl::queue& queue, uint32_t* values, int64_t rounds) {
  return queue.parallel_for(count, [=](sycl::id<1> index) {
    uint32_t value = index + 1;
    for (int64_t round = 0; round < rounds; ++round) value = (value ^ (value >> 15)) * 2246822519U;
    values[index] = value;
  });
}

int64_t own_ns(const sycl::event& kernel) {
  return kernel.get_profiling_info<sycl::info::event_profiling::command_end>() -
         kernel.get_profiling_info<sycl::info::event_profiling::command_start>();
}

}  // namespace

int main() {
  sycl::queue queue({sycl::property::queue::in_order(), sycl::property::queue::enable_profiling()});
  gpt_timer timer{};
  gpt_stopwatch watch{};
  check(gpt_timer_create("sycl", &queue, &timer));
  check(gpt_stopwatch_create(timer, &watch));
  uint32_t* const values = sycl::malloc_device<uint32_t>(count, queue);

  // Sizes the kernel to 5 ms. The first launch also compiles it.
  int64_t trial_ns = INT64_MAX;
  for (int trial = 0; trial < 20; ++trial) {
    trial_ns = std::min(trial_ns, own_ns(churn(queue, values, 100'000)));
  }
  const int64_t rounds = int64_t{100'000} * 5'000'000 / trial_ns;

  // Other programs can only lengthen an interval, so a disturbed launch is tried again.
  int64_t ns = 0;
  int64_t own = 0;
  const auto agree = [&] { return std::abs(ns - own) < own / 100; };
  for (int tries = 0; tries < 1000 && !agree(); ++tries) {
    // On an idle queue, the interval would include the time that the launch takes.
    churn(queue, values, rounds / 4);
    check(gpt_stopwatch_start(watch));
    const sycl::event kernel = churn(queue, values, rounds);
    check(gpt_stopwatch_stop(watch));
    check(gpt_stopwatch_ns(watch, &ns));
    own = own_ns(kernel);
  }
  std::printf("gputimer: %.3f ms, the kernel's own event: %.3f ms (%s 1%%)\n", gpt_ns_to_ms(ns),
              gpt_ns_to_ms(own), agree() ? "within" : "not within");

  sycl::free(values, queue);
  check(gpt_stopwatch_destroy(watch));
  check(gpt_timer_destroy(timer));
}
