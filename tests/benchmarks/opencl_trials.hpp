// Two ways to time an OpenCL kernel: gputimer's bench, and the event-pair loop that it replaces.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "gputimer.h"
#include "tests/opencl/workload.hpp"

namespace trials {

inline constexpr int64_t us = 1'000;
inline constexpr int64_t ms = 1'000'000;

// $GPUTIMER_TRIALS, or `usual` if that is not set.
int count(int usual);

using Work = std::function<void()>;

// A queue on PoCL, and kernels of any length: a chain of floats, or of loads from a table.
class Lab {
 public:
  explicit Lab(const char* kernel = "iterate");
  ~Lab() { gpt_timer_destroy(timer_); }

  // Spends `host_ns` on the host, and then launches a kernel of about `kernel_ns`.
  Work work(double kernel_ns, int64_t host_ns = 0);

  struct Outcome {
    gpt_bench_result last;
    double took_ms;
    // The median time between the stamps of the sampled kernels' own events, for one candidate.
    double own_ns;
    size_t best = 0;
  };

  // With the defaults, and a warm cache.
  Outcome bench(const std::vector<Work>& candidates, gpt_bench_goal goal = GPT_GOAL_VERDICTS);
  // As Triton's do_bench: an estimate, 25 ms of warm-up, and the mean of 100 ms of event pairs.
  // Only `last.ns` is filled in.
  Outcome event_pairs(const Work& work);

 private:
  void launch(cl_ulong steps);
  test::opencl::Event mark();
  double own_ns_of_last(size_t launches);

  test::opencl::Context& context_;
  test::opencl::Queue queue_{context_};
  test::opencl::Owned<cl_kernel> kernel_;
  test::opencl::Owned<cl_mem> out_;
  std::vector<test::opencl::Event> launches_;
  double steps_per_ns_ = 0;
  gpt_timer timer_{};
};

}  // namespace trials
