// The HIP module's cost on AMD's real runtime. The device is a fake, so these are host costs only.
#include <algorithm>
#include <vector>

#include "tests/benchmarks/vendor_points.hpp"
#include "tests/real_hip/application.hpp"

using namespace benchmark_harness;
namespace hip = test::hip;

namespace {

// The stream is held, so that the fake device's threads take no processor meanwhile.
template <class Body>
double ns_per_call(hipStream_t stream, Body body) {
  // With some more pending, a record on ROCm 5.2 may wait for the stream.
  constexpr int calls = 12;
  hip::must(hipStreamSynchronize(stream));
  const hip::Hold hold(stream);
  for (int call = 0; call < calls; ++call) body();
  const int64_t began_ns = gpt_now_ns();
  for (int call = 0; call < calls; ++call) body();
  return static_cast<double>(gpt_now_ns() - began_ns) / calls;
}

void compare_records(hipStream_t stream, const std::string& where) {
  constexpr int rounds = 201;
  const VendorPoints points("hip", stream);
  hipEvent_t event = hip::recorded_event(stream);
  std::vector<double> ours;
  std::vector<double> theirs;
  for (int round = 0; round < rounds; ++round) {
    ours.push_back(ns_per_call(stream, [&] { points.record(); }));
    theirs.push_back(ns_per_call(stream, [&] { keep(hipEventRecord(event, stream)); }));
  }
  std::ranges::sort(ours);
  std::ranges::sort(theirs);
  const std::string operation =
      std::string("gpt_record, HIP ") + (hip::is_rocm_5() ? "5, " : "6, ") + where;
  print_row(points.title(operation.c_str()).c_str(), ours[rounds / 4], "hipEventRecord",
            theirs[rounds / 4], "ns", "<= 1.15");
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
  hipStream_t stream = hip::make_stream();
  compare_records(stream, "a created stream");
  compare_records(nullptr, "the null stream");

  for (int count = 0; count < 64; ++count) hip::launch(hip::make_stream(), 1);
  for (int count = 0; count < 2000; ++count) {
    void* memory = nullptr;
    hip::must(hipMalloc(&memory, 4096));
  }
  compare_records(stream, "a created stream, 64 more and 2,000 allocations");
  compare_records(nullptr, "the null stream, 64 more and 2,000 allocations");
}
