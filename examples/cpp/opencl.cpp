// Times an OpenCL kernel in each of the three ways: points, regions and bench.
#include <gputimer.hpp>
#include <iostream>

#include "mandelbrot.hpp"

namespace {

void with_points(const gputimer::Timer& timer, const Mandelbrot& kernel) {
  cl_event event = nullptr;
  gputimer::Point start = timer.record();
  kernel.launch(100, &event);
  gputimer::Point stop = timer.record();
  const std::chrono::nanoseconds between = gputimer::elapsed(start, stop);  // waits

  // The two edges of the kernel's own event leave out the gaps before and after it.
  start.adopt(event, GPT_EDGE_START);
  stop.adopt(event, GPT_EDGE_END, GPT_OWNED);
  const std::chrono::nanoseconds own = gputimer::elapsed(start, stop);
  std::cout << "between points: " << between.count() << " ns\n";
  std::cout << "own event: " << own.count() << " ns\n\n";
}

void with_regions(const gputimer::Timer& timer, const Mandelbrot& kernel) {
  for (int number = 0; number < 5; ++number) {
    const gputimer::Region frame = timer.region("frame");
    gputimer::Region pass = timer.region("preview");
    kernel.launch(10);
    pass.lap("detail");
    kernel.launch(100);
  }
  std::cout << timer.report() << '\n';
}

void with_bench(const gputimer::Timer& timer, const Mandelbrot& kernel) {
  gputimer::BenchOptions options;
  options.cache = GPT_CACHE_WARM;
  options.samples = 20;
  const auto detail = [&] { kernel.launch(100); };
  const auto preview = [&] { kernel.launch(10); };
  std::cout << gputimer::bench(timer, detail, options) << '\n';
  std::cout << gputimer::compare(timer, {{"detail", detail}, {"preview", preview}}, options);
}

}  // namespace

int main() try {
  const Mandelbrot kernel;
  const gputimer::Timer timer("opencl", kernel.queue());
  with_points(timer, kernel);
  with_regions(timer, kernel);
  with_bench(timer, kernel);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
