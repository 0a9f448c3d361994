#include "tests/benchmarks/opencl_trials.hpp"

#include <span>
#include <stdexcept>

#include "tests/benchmarks/harness.hpp"

namespace trials {
namespace {

using namespace test::opencl;
using benchmark_harness::median;
using benchmark_harness::must;

// Steps that can be neither skipped nor overlapped.
const char* source = R"(
  kernel void iterate(global float* out, ulong steps) {
    float x = 0.3f;
    for (ulong i = 0; i < steps; ++i) x = 3.9f * x * (1 - x);
    *out = x;
  }
  kernel void chase(global float* out, ulong steps) {
    volatile uint next[1024];
    for (uint i = 0; i < 1024; ++i) next[i] = (i * 421 + 7) % 1024;
    uint at = 0;
    for (ulong i = 0; i < steps; ++i) at = next[at];
    *out = at;
  })";

Context& pocl_context() {
  Context* context = shared_context();
  if (!context) throw std::runtime_error("PoCL is not installed");
  return *context;
}

double ns_between(const Event& start, const Event& stop) {
  cl_ulong stamps[2] = {};
  cl_ulong* stamp = stamps;
  for (cl_event event : {start.get(), stop.get()}) {
    check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof *stamp, stamp, nullptr),
          "clGetEventProfilingInfo");
    ++stamp;
  }
  return static_cast<double>(stamps[1] - stamps[0]);
}

double ms_since(int64_t began_ns) { return gpt_ns_to_ms(gpt_now_ns() - began_ns); }

}  // namespace

int count(int usual) {
  const char* chosen = std::getenv("GPUTIMER_TRIALS");
  return chosen ? std::max(1, std::atoi(chosen)) : usual;
}

Lab::Lab(const char* kernel) : context_(pocl_context()) {
  const Owned<cl_program> program(
      clCreateProgramWithSource(context_.get(), 1, &source, nullptr, nullptr));
  check(clBuildProgram(program.get(), 0, nullptr, "", nullptr, nullptr), "clBuildProgram");
  kernel_.reset(clCreateKernel(program.get(), kernel, nullptr));
  out_.reset(clCreateBuffer(context_.get(), CL_MEM_WRITE_ONLY, sizeof(float), nullptr, nullptr));
  cl_mem out = out_.get();
  check(clSetKernelArg(kernel_.get(), 0, sizeof(cl_mem), &out), "clSetKernelArg");

  constexpr cl_ulong steps = 100'000;
  constexpr int runs = 31;
  for (int run = 0; run < runs; ++run) launch(steps);
  steps_per_ns_ = steps / own_ns_of_last(runs);
  must(gpt_timer_create("opencl", queue_.get(), &timer_));
}

Work Lab::work(double kernel_ns, int64_t host_ns) {
  return [this, host_ns, steps = static_cast<cl_ulong>(kernel_ns * steps_per_ns_)] {
    for (const int64_t end_ns = gpt_now_ns() + host_ns; gpt_now_ns() < end_ns;) {
    }
    launch(steps);
  };
}

Lab::Outcome Lab::bench(const std::vector<Work>& candidates, gpt_bench_goal goal) {
  const int64_t began_ns = gpt_now_ns();
  gpt_bench_options options{};
  options.size = sizeof options;
  options.cache = GPT_CACHE_WARM;
  options.goal = goal;
  gpt_bench bench{};
  must(gpt_bench_create(timer_, &options, &bench));
  for (size_t index = 0; index < candidates.size(); ++index) {
    must(gpt_bench_add(bench, std::to_string(index).c_str(), 0, 0));
  }
  gpt_bench_step step{};
  step.size = sizeof step;
  for (must(gpt_bench_next(bench, &step)); step.action == GPT_BENCH_RUN;
       must(gpt_bench_next(bench, &step))) {
    must(gpt_bench_start(bench));
    for (uint32_t call = 0; call < step.calls; ++call) candidates[step.candidate]();
    must(gpt_bench_stop(bench));
  }
  gpt_bench_result last{};
  last.size = sizeof last;
  size_t best = 0;
  for (size_t index = 0; index < candidates.size(); ++index) {
    must(gpt_bench_get_result(bench, index, &last));
    if (last.rank == 0) best = index;
  }
  must(gpt_bench_destroy(bench));
  return {last, ms_since(began_ns), own_ns_of_last(last.sample_count * last.batch), best};
}

Lab::Outcome Lab::event_pairs(const Work& work) {
  const int64_t began_ns = gpt_now_ns();
  work();
  queue_.finish();
  const Event before = mark();
  for (int call = 0; call < 5; ++call) work();
  const Event after = mark();
  queue_.finish();
  const auto calls_in = [estimate_ns = ns_between(before, after) / 5](double ns) {
    return std::max<size_t>(1, static_cast<size_t>(ns / estimate_ns));
  };

  for (size_t call = calls_in(25 * ms); call > 0; --call) work();
  std::vector<std::pair<Event, Event>> pairs(calls_in(100 * ms));
  for (auto& [start, stop] : pairs) {
    start = mark();
    work();
    stop = mark();
  }
  queue_.finish();
  gpt_bench_result result{};
  for (const auto& [start, stop] : pairs) {
    result.ns += ns_between(start, stop) / static_cast<double>(pairs.size());
  }
  return {result, ms_since(began_ns), own_ns_of_last(pairs.size())};
}

void Lab::launch(cl_ulong steps) {
  const size_t one = 1;
  cl_event event = nullptr;
  check(clSetKernelArg(kernel_.get(), 1, sizeof steps, &steps), "clSetKernelArg");
  check(clEnqueueNDRangeKernel(queue_.get(), kernel_.get(), 1, nullptr, &one, &one, 0, nullptr,
                               &event),
        "clEnqueueNDRangeKernel");
  launches_.emplace_back(event);
}

Event Lab::mark() {
  cl_event event = nullptr;
  check(clEnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &event), "a marker");
  return Event(event);
}

double Lab::own_ns_of_last(size_t launches) {
  std::vector<double> times;
  for (const Event& event : std::span(launches_).last(launches)) {
    times.push_back(static_cast<double>(own_ns(event.get())));
  }
  launches_.clear();
  return median(times);
}

}  // namespace trials
