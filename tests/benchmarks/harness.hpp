// Benchmarks in any language print rows of tab-separated fields, which `./dev bench` lays out:
//   row  operation  ours  reference's name  reference  unit  target
// A target is "<= x" or ">= x" on ours over the reference, "<= +x" on their difference, or empty.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <vector>

#include "gputimer.h"

namespace benchmark_harness {

inline void must(gpt_status status) {
  if (status >= 0) [[likely]]
    return;
  std::fprintf(stderr, "%s\n", gpt_last_error());
  std::exit(1);
}

// Stops the compiler from removing the computation of `value`.
template <class Value>
void keep(const Value& value) {
  asm volatile("" : : "r,m"(value) : "memory");
}

inline double median(std::vector<double> values) {
  const auto middle = values.begin() + static_cast<ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

inline double resident_megabytes() {
  double mapped_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * getpagesize() / 1e6;
}

inline void print_row(const char* operation, double ours, const char* reference_name,
                      double reference, const char* unit, const char* target) {
  std::printf("row\t%s\t%.6g\t%s\t%.6g\t%s\t%s\n", operation, ours, reference_name, reference, unit,
              target);
  std::fflush(stdout);
}

template <class Body>
[[gnu::noinline]] double ns_per_call(int calls, Body& body) {
  const int64_t began_ns = gpt_now_ns();
  for (int call = 0; call < calls; ++call) body();
  return static_cast<double>(gpt_now_ns() - began_ns) / calls;
}

// Times both in alternating rounds of `calls` calls, so that they see the same machine.
template <class Ours, class Reference>
void compare(const char* operation, Ours ours, const char* reference_name, Reference reference,
             int calls, const char* target = "") {
  constexpr int rounds = 41;
  std::vector<double> our_ns;
  std::vector<double> reference_ns;
  for (int round = 0; round < rounds; ++round) {
    our_ns.push_back(ns_per_call(calls, ours));
    reference_ns.push_back(ns_per_call(calls, reference));
  }
  print_row(operation, median(our_ns), reference_name, median(reference_ns), "ns", target);
}

}  // namespace benchmark_harness
