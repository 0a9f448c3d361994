// The HIP module's own work, on the simulator as ROCm 7.
#include <hip/hip_runtime_api.h>

#include "tests/benchmarks/vendor_points.hpp"
#include "tests/simulators/gpusim.h"

using namespace benchmark_harness;

int main() {
  auto* const stream = static_cast<hipStream_t>(gpusim_stream_create(0));
  auto* const event = static_cast<hipEvent_t>(gpusim_event_create(stream, 1));
  void* memory = nullptr;
  keep(hipMalloc(&memory, 1));

  const VendorPoints points("hip", stream);
  const auto same_calls = [&] {
    uint64_t id = 0;
    int device = 0;
    hipStreamCaptureStatus status{};
    keep(hipPeekAtLastError());
    keep(hipPointerGetAttribute(&id, HIP_POINTER_ATTRIBUTE_BUFFER_ID, memory));
    keep(hipPeekAtLastError());
    keep(hipGetDevice(&device));
    keep(hipPeekAtLastError());
    keep(hipStreamIsCapturing(stream, &status));
    keep(hipPeekAtLastError());
    keep(hipEventRecord(event, stream));
  };
  compare(
      points.title("gpt_record").c_str(), [&] { points.record(); }, "the same runtime calls",
      same_calls, 5'000, "<= +30");
  points.count_vendor_calls(gpusim_calls);
}
