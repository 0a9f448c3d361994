// AMD's real runtime, as an application uses it.
#pragma once

#include <hip/hip_runtime_api.h>

#include <atomic>
#include <stdexcept>
#include <string>

namespace test::hip {

inline void must(hipError_t code) {
  if (code != hipSuccess) throw std::runtime_error(std::string("HIP: ") + hipGetErrorName(code));
}

inline bool is_rocm_5() {
  int version = 0;
  must(hipRuntimeGetVersion(&version));
  return version / 10'000'000 == 5;
}

inline hipStream_t make_stream(unsigned flags = hipStreamNonBlocking, int priority = 0) {
  hipStream_t stream = nullptr;
  must(hipStreamCreateWithPriority(&stream, flags, priority));
  return stream;
}

inline hipEvent_t recorded_event(hipStream_t stream, unsigned flags = hipEventDefault) {
  hipEvent_t event = nullptr;
  must(hipEventCreateWithFlags(&event, flags));
  must(hipEventRecord(event, stream));
  return event;
}

// The stream is of the current device.
inline void launch(hipStream_t stream, int64_t ns) {
  const auto load = [] {
    hipModule_t module = nullptr;
    hipFunction_t kernel = nullptr;
    must(hipModuleLoad(&module, BUSY_FOR_CODE));
    must(hipModuleGetFunction(&kernel, module, "busy_for"));
    return kernel;
  };
  static std::atomic<hipFunction_t> kernels[2];
  int device = 0;
  must(hipGetDevice(&device));
  if (!kernels[device]) kernels[device] = load();
  void* arguments[] = {&ns};
  must(hipModuleLaunchKernel(kernels[device], 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr));
}

// Keeps back what is queued on a stream from now on.
class Hold {
 public:
  // The word is never freed, since freeing waits for the device.
  explicit Hold(hipStream_t stream) {
    void* memory = nullptr;
    must(hipExtMallocWithFlags(&memory, sizeof *word_, hipMallocSignalMemory));
    word_ = static_cast<uint64_t*>(memory);
    *word_ = 0;
    must(hipStreamWaitValue32(stream, word_, 1, hipStreamWaitValueGte, UINT32_MAX));
  }
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() { release(); }

  void release() const { std::atomic_ref(*word_).store(1); }

 private:
  uint64_t* word_ = nullptr;
};

}  // namespace test::hip
