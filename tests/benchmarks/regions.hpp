// What the benchmarks of regions, reports and traces share.
#pragma once

#include <string>

#include "tests/benchmarks/harness.hpp"

namespace benchmark_harness {

inline gpt_timer make_timer(const char* device = "cpu", void* stream = nullptr) {
  gpt_timer timer{};
  must(gpt_timer_create(device, stream, &timer));
  return timer;
}

template <class Body>
void in_region(gpt_timer timer, const char* name, Body body) {
  gpt_region region;
  must(gpt_region_begin(timer, name, &region));
  body();
  must(gpt_region_end(region));
}

inline void empty_region(gpt_timer timer, const char* name = "forward") {
  in_region(timer, name, [] {});
}

inline std::vector<std::string> make_names(size_t count) {
  std::vector<std::string> names(count, "layer ");
  for (size_t index = 0; index < count; ++index) names[index] += std::to_string(index);
  return names;
}

inline gpt_report report_of(gpt_timer timer) {
  gpt_report report{};
  must(gpt_timer_report(timer, nullptr, &report));
  return report;
}

// The median time of `rounds` calls.
template <class Body>
double ns_of(int rounds, Body body) {
  std::vector<double> times(rounds);
  for (double& ns : times) ns = ns_per_call(1, body);
  return median(times);
}

}  // namespace benchmark_harness
