// What the CUDA and HIP benchmarks share.
#pragma once

#include <string>

#include "tests/benchmarks/harness.hpp"

namespace benchmark_harness {

struct VendorPoints {
  VendorPoints(const char* backend, void* on) : stream(on) {
    gpt_timer_info info{};
    info.size = sizeof info;
    must(gpt_timer_create(backend, stream, &timer));
    must(gpt_timer_get_info(timer, &info));
    must(gpt_point_create(timer, &start));
    must(gpt_point_create(timer, &stop));
    device_name = info.device_name;
  }

  // Every row names the device, so that a simulator's cannot pass for a GPU's.
  [[nodiscard]] std::string title(const char* operation) const {
    return std::string("C: ") + operation + ", " + device_name;
  }

  void record() const { must(gpt_record(start)); }

  void interval() const {
    int64_t ns = 0;
    record();
    must(gpt_record(stop));
    must(gpt_elapsed_ns(start, stop, &ns));
  }

  // `calls` is a simulator's gpusim_calls.
  void count_vendor_calls(int64_t (*calls)(const char*)) const {
    const auto count = [&](const char* operation, auto body, const char* by_hand, int least) {
      constexpr int rounds = 10'000;
      const int64_t before = calls(nullptr);
      for (int round = 0; round < rounds; ++round) body();
      print_row(title(operation).c_str(), static_cast<double>(calls(nullptr) - before) / rounds,
                by_hand, least, "calls", "");
    };
    const auto region = [&] {
      gpt_region open{};
      must(gpt_region_begin(timer, "region", &open));
      must(gpt_region_end(open));
    };
    count(
        "vendor calls of gpt_record", [&] { record(); }, "a record", 1);
    count(
        "vendor calls of gpt_record_on", [&] { must(gpt_record_on(start, stream)); }, "a record",
        1);
    count(
        "vendor calls of an interval", [&] { interval(); }, "two records, a wait, a reading", 4);
    count("vendor calls of a region", region, "two records, a query, a reading", 4);
  }

  void* stream;
  gpt_timer timer{};
  gpt_point start{};
  gpt_point stop{};
  std::string device_name;
};

}  // namespace benchmark_harness
