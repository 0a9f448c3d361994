// How far a bench is from the kernel's own event, and how long it takes to say.
#include <cmath>
#include <string>

#include "tests/benchmarks/harness.hpp"
#include "tests/benchmarks/opencl_trials.hpp"

using namespace benchmark_harness;
using namespace trials;

namespace {

void measure(Lab& lab, int64_t kernel_ns, int64_t host_ns) {
  const Work work = lab.work(static_cast<double>(kernel_ns), host_ns);
  std::vector<double> errors_us;
  std::vector<double> took_ms;
  for (int trial = count(5); trial > 0; --trial) {
    const Lab::Outcome ours = lab.bench({work});
    errors_us.push_back(std::abs(ours.last.ns - ours.own_ns) / us);
    took_ms.push_back(ours.took_ms);
  }
  const Lab::Outcome theirs = lab.event_pairs(work);

  const std::string kernel = std::to_string(kernel_ns / us) + " us kernel";
  const std::string error =
      "Bench error, " + kernel + " after " + std::to_string(host_ns / us) + " us on the host";
  const double allowed_us = std::max(1.5, 0.02 * static_cast<double>(kernel_ns) / us);
  print_row(error.c_str(), median(errors_us), "the limit", allowed_us, "us", "<= 1");
  print_row(error.c_str(), median(errors_us), "event pairs",
            std::abs(theirs.last.ns - theirs.own_ns) / us, "us", "");
  if (host_ns != 0 || kernel_ns > 1 * ms) return;
  const std::string time = "Time to a 1% interval, " + kernel;
  print_row(time.c_str(), median(took_ms), "the limit", 60, "ms", "<= 1");
  print_row(time.c_str(), median(took_ms), "event pairs, no interval", theirs.took_ms, "ms", "");
}

}  // namespace

int main() {
  // A second worker sometimes takes over after a marker, and the time that it needs to wake is in
  // the stream but not in the kernel's event.
  setenv("POCL_MAX_PTHREAD_COUNT", "1", 0);
  Lab lab;
  for (const int64_t kernel_ns : {10 * us, 100 * us, 1 * ms, 10 * ms}) {
    for (const int64_t host_ns : {0 * us, 50 * us, 1 * ms}) measure(lab, kernel_ns, host_ns);
  }
}
