// Points beside the driver's own calls: on a GPU if there is a driver, or else on the simulator.
#include <dlfcn.h>

#include "core/backends/cuda/driver.hpp"
#include "tests/benchmarks/vendor_points.hpp"

using namespace benchmark_harness;

int main() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library) library = dlopen(SIMULATOR, RTLD_NOW);
  const auto simulated_calls =
      reinterpret_cast<int64_t (*)(const char*)>(dlsym(library, "gpusim_calls"));

  gpt::backend::cuda::Driver cu;
  gpt::backend::events::Place place;
  int32_t devices = 0;
  gpt::backend::Result started = cu.start(&devices);
  if (started.status == GPT_OK) started = cu.default_place(0, &place);
  if (started.status != GPT_OK) {
    std::printf("CUDA points are not measured: %s\n", started.message);
    return 0;
  }
  CUstream stream = nullptr;
  CUevent start = nullptr;
  CUevent stop = nullptr;
  cu.CtxPushCurrent(static_cast<CUcontext>(place.context));
  cu.StreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, 0);
  cu.EventCreate(&start, CU_EVENT_DEFAULT);
  cu.EventCreate(&stop, CU_EVENT_DEFAULT);

  const VendorPoints points("cuda", stream);
  const int calls = simulated_calls ? 5'000 : 500;
  const auto record = [&] { points.record(); };
  const auto vendor_record = [&] { cu.EventRecord(start, stream); };
  float ms = 0;
  if (cu.CtxGetId) {
    const auto same_calls = [&] {
      unsigned long long id = 0;
      CUstreamCaptureStatus status{};
      cu.CtxGetId(nullptr, &id);
      cu.StreamIsCapturing(stream, &status);
      vendor_record();
    };
    compare(points.title("gpt_record").c_str(), record, "the same driver calls", same_calls, calls,
            simulated_calls ? "<= +30" : "");
  }
  compare(points.title("gpt_record").c_str(), record, "cuEventRecord", vendor_record, calls);
  compare(
      points.title("interval").c_str(), [&] { points.interval(); }, "an event pair",
      [&] {
        vendor_record();
        cu.EventRecord(stop, stream);
        cu.EventSynchronize(stop);
        cu.EventElapsedTime(&ms, start, stop);
      },
      calls);
  int64_t ns = 0;
  compare(
      points.title("gpt_query of a reached point").c_str(), [&] { must(gpt_query(points.stop)); },
      "cuEventQuery", [&] { cu.EventQuery(stop); }, calls);
  compare(
      points.title("gpt_elapsed_ns").c_str(),
      [&] { must(gpt_elapsed_ns(points.start, points.stop, &ns)); }, "cuEventElapsedTime",
      [&] { cu.EventElapsedTime(&ms, start, stop); }, calls);
  compare(
      points.title("create and destroy a point").c_str(),
      [&] {
        gpt_point point{};
        must(gpt_point_create(points.timer, &point));
        must(gpt_point_destroy(point));
      },
      "cuEventCreate and cuEventDestroy",
      [&] {
        CUevent event = nullptr;
        cu.EventCreate(&event, CU_EVENT_DEFAULT);
        cu.EventDestroy(event);
      },
      calls);
  if (simulated_calls) points.count_vendor_calls(simulated_calls);
}
