// The conformance suite's rig for whichever libcuda the process finds.
#include <atomic>
#include <cmath>
#include <stdexcept>

#include "core/backends/cuda/driver.hpp"
#include "spin_ptx.hpp"
#include "tests/conformance/rig.hpp"
#include "tests/support/checks.hpp"

namespace test {
namespace {

using gpt::backend::Result;

void must(const Result& result) {
  if (result.status != GPT_OK) throw std::runtime_error(result.message);
}

#define CALL(name, ...) must(GPT_CUDA(cu_, name, __VA_ARGS__))

// Each case has a process of its own, so nothing is destroyed.
class CudaRig final : public Rig {
 public:
  CudaRig() {
    int32_t devices = 0;
    if (const Result started = cu_.start(&devices); started.status != GPT_OK)
      skip_for_missing_runtime(started.message);
    if (!cu_.StreamWaitValue32) skip_for_missing_runtime("holding a stream needs CUDA 11.7");
    has_second_device_ = devices > 1;
    if (has_second_device_) streams_[2] = stream_after_choosing(1);
    streams_[1] = stream_after_choosing(0);
    CALL(StreamCreateWithPriority, &streams_[0], CU_STREAM_NON_BLOCKING, 0);

    void* word = nullptr;
    CALL(MemHostAlloc, &word, sizeof *releases_, CU_MEMHOSTALLOC_DEVICEMAP);
    CALL(MemHostGetDevicePointer, &releases_on_device_, word, 0);
    releases_ = static_cast<uint32_t*>(word);
    *releases_ = 0;

    CUmodule module = nullptr;
    CALL(ModuleLoadData, &module, spin_ptx);
    CALL(ModuleGetFunction, &spin_, module, "gputimer_spin");
    // The first launch may load the kernel, which would wait for a held stream.
    launch(Lane::first, 0);
    must(cu_.check(cu_.CtxSynchronize(), "cuCtxSynchronize"));
  }

  [[nodiscard]] Features features() const override { return {.foreign_lane = has_second_device_}; }
  [[nodiscard]] const char* device() const override { return "cuda"; }
  void* stream(Lane lane) override { return of(lane); }

  void launch(Lane lane, int64_t ns) override {
    void* arguments[] = {&ns};
    CALL(CtxPushCurrent, context_);
    CALL(LaunchKernel, spin_, 1, 1, 1, 1, 1, 1, 0, of(lane), arguments, nullptr);
    CUcontext popped = nullptr;
    CALL(CtxPopCurrent, &popped);
  }

  Command launch_with_events(Lane lane, int64_t ns) override {
    CUevent start = recorded_event(lane);
    launch(lane, ns);
    return {start, recorded_event(lane)};
  }

  int64_t own_ns(const Command& command) override {
    float ms = 0;
    CALL(EventElapsedTime, &ms, static_cast<CUevent>(command.start_event),
         static_cast<CUevent>(command.end_event));
    return std::llround(ms * 1e6);
  }

  void hold(Lane lane) override {
    CALL(StreamWaitValue32, of(lane), releases_on_device_, std::atomic_ref(*releases_) + 1,
         CU_STREAM_WAIT_VALUE_GEQ);
  }
  void release() override { ++std::atomic_ref(*releases_); }

 private:
  CUstream of(Lane lane) { return streams_[static_cast<int>(lane)]; }

  CUstream stream_after_choosing(int32_t ordinal) {
    gpt::backend::events::Place place;
    must(cu_.default_place(ordinal, &place));
    context_ = static_cast<CUcontext>(place.context);
    CALL(CtxPushCurrent, context_);
    CUstream made = nullptr;
    CALL(StreamCreateWithPriority, &made, CU_STREAM_NON_BLOCKING, 0);
    return made;
  }

  CUevent recorded_event(Lane lane) {
    CUevent event = nullptr;
    CALL(EventCreate, &event, CU_EVENT_DEFAULT);
    CALL(EventRecord, event, of(lane));
    return event;
  }

  gpt::backend::cuda::Driver cu_;
  CUcontext context_ = nullptr;
  CUstream streams_[3] = {};
  CUfunction spin_ = nullptr;
  bool has_second_device_ = false;
  uint32_t* releases_ = nullptr;
  CUdeviceptr releases_on_device_ = 0;
};

}  // namespace

std::unique_ptr<Rig> make_rig() { return std::make_unique<CudaRig>(); }

}  // namespace test
