// The host's cost of reading replays. The simulated driver only fills the ring.
#include "tests/benchmarks/harness.hpp"
#include "tests/simulators/gpusim.h"

using namespace benchmark_harness;

int main() {
  constexpr int regions = 50;
  constexpr int replays = 200;
  void* const stream = gpusim_stream_create(0);
  gpt_timer timer{};
  must(gpt_timer_create("cuda", stream, &timer));
  gpusim_begin_capture(stream, GPUSIM_CAPTURE_GLOBAL);
  for (int count = 0; count < regions; ++count) {
    gpt_region region{};
    must(gpt_region_begin(timer, count % 2 ? "attend" : "mix", &region));
    gpusim_launch(stream, 100 + count);
    must(gpt_region_end(region));
  }
  gpusim_end_capture(stream);

  std::vector<double> read_ns;
  for (int round = 0; round < 11; ++round) {
    for (int count = 0; count < replays; ++count)
      gpusim_launch_graph(gpusim_captured_graph(stream), stream);
    gpusim_synchronize(stream);
    gpt_report report{};
    const int64_t began_ns = gpt_now_ns();
    must(gpt_timer_report(timer, nullptr, &report));
    read_ns.push_back(static_cast<double>(gpt_now_ns() - began_ns) / (regions * replays));
    must(gpt_report_destroy(report));
  }
  print_row("Reading a replayed region", median(read_ns), "the target", 40, "ns", "<= 1");
}
