// Gives Google Benchmark a kernel's device time, where its own clock would see only the launch.
#include <benchmark/benchmark.h>

#include <gputimer.hpp>

#include "mandelbrot.hpp"

namespace {

void mandelbrot(benchmark::State& state) {
  const Mandelbrot kernel;
  const gputimer::Timer timer("opencl", kernel.queue());
  const auto steps = static_cast<cl_int>(state.range(0));
  while (state.KeepRunning()) {
    const std::chrono::duration<double> time = timer.time([&] { kernel.launch(steps); });
    state.SetIterationTime(time.count());
  }
}

BENCHMARK(mandelbrot)->Arg(10)->Arg(100)->UseManualTime();

}  // namespace

BENCHMARK_MAIN();
