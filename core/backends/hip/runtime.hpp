// The HIP runtime's entry points, and its devices.
#pragma once

#include <hip/hip_runtime_api.h>

#include "core/backends/events/vendor.hpp"

// Each has had one signature from ROCm 5.2 to 7. Some have C++ overloads, so the types are written
// out, and runtime.cpp checks them against the header.
// clang-format off
#define GPT_HIP_ENTRIES(entry)                                                                  \
  entry(const char*, GetErrorName, hipError_t)                                                  \
  entry(hipError_t, GetLastError, void)                                                         \
  entry(hipError_t, PeekAtLastError, void)                                                      \
  entry(hipError_t, RuntimeGetVersion, int*)                                                    \
  entry(hipError_t, DeviceGet, hipDevice_t*, int)                                               \
  entry(hipError_t, DeviceGetAttribute, int*, hipDeviceAttribute_t, int)                        \
  entry(hipError_t, DeviceGetName, char*, int, hipDevice_t)                                     \
  entry(hipError_t, DeviceSynchronize, void)                                                    \
  entry(hipError_t, GetDevice, int*)                                                            \
  entry(hipError_t, GetDeviceCount, int*)                                                       \
  entry(hipError_t, SetDevice, int)                                                             \
  entry(hipError_t, EventCreateWithFlags, hipEvent_t*, unsigned)                                \
  entry(hipError_t, EventDestroy, hipEvent_t)                                                   \
  entry(hipError_t, EventElapsedTime, float*, hipEvent_t, hipEvent_t)                           \
  entry(hipError_t, EventRecord, hipEvent_t, hipStream_t)                                       \
  entry(hipError_t, ExtMallocWithFlags, void**, size_t, unsigned)                               \
  entry(hipError_t, Free, void*)                                                                \
  entry(hipError_t, Malloc, void**, size_t)                                                     \
  entry(hipError_t, MemsetAsync, void*, int, size_t, hipStream_t)                               \
  entry(hipError_t, PointerGetAttribute, void*, hipPointer_attribute, hipDeviceptr_t)           \
  entry(int, GetStreamDeviceId, hipStream_t)                                                    \
  entry(hipError_t, StreamAddCallback, hipStream_t, hipStreamCallback_t, void*, unsigned)       \
  entry(hipError_t, StreamCreateWithPriority, hipStream_t*, unsigned, int)                      \
  entry(hipError_t, StreamDestroy, hipStream_t)                                                 \
  entry(hipError_t, StreamIsCapturing, hipStream_t, hipStreamCaptureStatus*)                    \
  entry(hipError_t, StreamWaitValue32, hipStream_t, void*, uint32_t, unsigned, uint32_t)        \
  entry(hipError_t, ThreadExchangeStreamCaptureMode, hipStreamCaptureMode*)

// Only regions inside graphs need these.
#define GPT_HIP_STAMP_ENTRIES(entry)                                                            \
  entry(hipError_t, HostMalloc, void**, size_t, unsigned)                                       \
  entry(hipError_t, ModuleGetFunction, hipFunction_t*, hipModule_t, const char*)                \
  entry(hipError_t, ModuleLaunchKernel, hipFunction_t, unsigned, unsigned, unsigned, unsigned,  \
        unsigned, unsigned, unsigned, hipStream_t, void**, void**)                              \
  entry(hipError_t, ModuleLoadData, hipModule_t*, const void*)                                  \
  entry(hipError_t, StreamGetCaptureInfo, hipStream_t, hipStreamCaptureStatus*,                 \
        unsigned long long*)
// clang-format on

// Calls the runtime and gives its code, or a Result.
#define GPT_HIP_CODE(runtime, name, ...) (runtime).call((runtime).name, __VA_ARGS__)
#define GPT_HIP(runtime, name, ...) \
  (runtime).check(GPT_HIP_CODE(runtime, name, __VA_ARGS__), "hip" #name)

namespace gpt::backend::hip {

class Runtime {
 public:
  static constexpr const char* name = "hip";

  Result start(int32_t* device_count) noexcept;
  void describe(char* text, size_t capacity) const noexcept;
  Result name_device(int32_t ordinal, char* text, size_t capacity) const noexcept;

  // That device, or with -1 the thread's.
  Result default_place(int32_t ordinal, events::Place* out) const noexcept;
  Result place_of(void* stream, events::Place* out) const noexcept;

  // The application reads its errors from a slot that our calls write to as well, and must find
  // none of ours there. From ROCm 7 on its own stays there until read, and must not be cleared.
  template <class... Parameters, class... Arguments>
  hipError_t call(hipError_t (*function)(Parameters...), Arguments... arguments) const noexcept {
    const bool unread_error = errors_persist_ && PeekAtLastError() != hipSuccess;
    const hipError_t code = function(arguments...);
    if (code != hipSuccess && !unread_error) static_cast<void>(GetLastError());
    return code;
  }

  Result check(hipError_t code, const char* called) const noexcept {
    if (code == hipSuccess) [[likely]]
      return ok;
    return code == hipErrorNotReady ? not_ready : explain(code, called);
  }

  [[nodiscard]] int major_version() const noexcept { return version_ / 10'000'000; }

  // ROCm 5.2 does not capture the launch of a module's kernel.
  [[nodiscard]] bool can_stamp() const noexcept {
    return has_stamp_entries_ && major_version() >= 6;
  }

  // Whether a call failed with `code` because some kernel has faulted.
  [[nodiscard]] bool is_fault(hipError_t code) const noexcept;

#define GPT_HIP_MEMBER(Returned, entry, ...) Returned (*entry)(__VA_ARGS__) = nullptr;
  GPT_HIP_ENTRIES(GPT_HIP_MEMBER)
  GPT_HIP_STAMP_ENTRIES(GPT_HIP_MEMBER)
#undef GPT_HIP_MEMBER

 private:
  Result load() noexcept;
  Result explain(hipError_t code, const char* called) const noexcept;
  [[nodiscard]] int minor_version() const noexcept { return version_ / 100'000 % 100; }

  int version_ = 0;
  bool errors_persist_ = false;
  bool started_ = false;
  bool has_stamp_entries_ = false;
};

}  // namespace gpt::backend::hip
