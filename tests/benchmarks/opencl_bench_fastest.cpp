// How often the search finds the best of many kernels, and how long it takes beside a loop of
// do_bench. Set GPUTIMER_TRIALS to 100 for a rate that can be quoted.
#include <cmath>

#include "tests/benchmarks/harness.hpp"
#include "tests/benchmarks/opencl_trials.hpp"

using namespace benchmark_harness;
using namespace trials;

namespace {

// 0.4 to 2 ms in equal factors, in no order.
double length_ns(size_t index, size_t count) {
  const auto place = static_cast<double>((index * 77 + 13) % count);
  return 0.4 * ms * std::pow(5, place / static_cast<double>(count));
}

std::vector<Work> kernels(Lab& lab, size_t count) {
  std::vector<Work> works;
  for (size_t index = 0; index < count; ++index) works.push_back(lab.work(length_ns(index, count)));
  return works;
}

bool is_near_best(size_t index, size_t count) { return length_ns(index, count) <= 0.404 * ms; }

}  // namespace

int main() {
  constexpr size_t some = 200;
  constexpr size_t many = 2000;
  Lab lab("chase");
  const std::vector<Work> works = kernels(lab, some);

  double their_ms = 0;
  for (const Work& work : works) their_ms += lab.event_pairs(work).took_ms;

  const int trials = count(5);
  double percent = 0;
  std::vector<double> our_ms;
  for (int trial = 0; trial < trials; ++trial) {
    const Lab::Outcome ours = lab.bench(works, GPT_GOAL_FASTEST);
    if (is_near_best(ours.best, some)) percent += 100.0 / trials;
    our_ms.push_back(ours.took_ms);
  }
  print_row("Fastest of 200: within 1% of the best", percent, "the limit", 97, "%", ">= 1");
  print_row("Fastest of 200: time", median(our_ms), "event pairs", their_ms, "ms", "<= 0.1");
  print_row("Fastest of 2,000: time for each 200",
            lab.bench(kernels(lab, many), GPT_GOAL_FASTEST).took_ms * some / many, "of 200",
            median(our_ms), "ms", "<= 1.2");
}
