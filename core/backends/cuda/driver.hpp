// The driver's entry points, and its devices.
#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>

#include <mutex>
#include <vector>

#include "core/backends/events/vendor.hpp"

// A name's signature changes with the version that it is asked for. Each is pinned to one here,
// which also picks its type in the header.
// clang-format off
#define GPT_CUDA_REQUIRED(entry)                 \
  entry(GetErrorName, 6000)                      \
  entry(Init, 2000)                              \
  entry(DeviceGet, 2000)                         \
  entry(DeviceGetAttribute, 2000)                \
  entry(DeviceGetCount, 2000)                    \
  entry(DeviceGetName, 2000)                     \
  entry(DevicePrimaryCtxGetState, 7000)          \
  entry(DevicePrimaryCtxRetain, 7000)            \
  entry(CtxGetApiVersion, 3020)                  \
  entry(CtxGetCurrent, 4000)                     \
  entry(CtxGetDevice, 2000)                      \
  entry(CtxPopCurrent, 4000)                     \
  entry(CtxPushCurrent, 4000)                    \
  entry(CtxSynchronize, 2000)                    \
  entry(EventCreate, 2000)                       \
  entry(EventDestroy, 4000)                      \
  entry(EventElapsedTime, 2000)                  \
  entry(EventQuery, 2000)                        \
  entry(EventRecord, 2000)                       \
  entry(EventSynchronize, 2000)                  \
  entry(LaunchKernel, 4000)                      \
  entry(MemAlloc, 3020)                          \
  entry(MemFree, 3020)                           \
  entry(MemFreeHost, 2000)                       \
  entry(MemHostAlloc, 2020)                      \
  entry(MemHostGetDevicePointer, 3020)           \
  entry(MemsetD8Async, 3020)                     \
  entry(ModuleGetFunction, 2000)                 \
  entry(ModuleLoadData, 2000)                    \
  entry(ModuleUnload, 2000)                      \
  entry(PointerGetAttribute, 4000)               \
  entry(StreamCreateWithPriority, 5050)          \
  entry(StreamDestroy, 4000)                     \
  entry(StreamGetCaptureInfo, 10010)             \
  entry(StreamGetCtx, 9020)                      \
  entry(StreamIsCapturing, 10000)                \
  entry(ThreadExchangeStreamCaptureMode, 10010)

// These are null on an older driver.
#define GPT_CUDA_OPTIONAL(entry) entry(CtxGetId, 12000) entry(StreamWaitValue32, 11070)
// clang-format on

// Calls the driver and gives a Result.
#define GPT_CUDA(driver, name, ...) (driver).check((driver).name(__VA_ARGS__), "cu" #name)

namespace gpt::backend::cuda {

class Driver {
 public:
  static constexpr const char* name = "cuda";

  Result start(int32_t* device_count) noexcept;
  void describe(char* text, size_t capacity) const noexcept;
  Result name_device(int32_t ordinal, char* text, size_t capacity) const noexcept;

  // The thread's context if it is on that device (-1: on any), or else the primary one.
  Result default_place(int32_t ordinal, events::Place* out) noexcept;
  Result place_of(void* stream, events::Place* out) const noexcept;

  Result check(CUresult code, const char* call) const noexcept {
    if (code == CUDA_SUCCESS) [[likely]]
      return ok;
    return code == CUDA_ERROR_NOT_READY ? not_ready : explain(code, call);
  }

#define GPT_CUDA_MEMBER(entry, version) PFN_cu##entry##_v##version entry = nullptr;
  GPT_CUDA_REQUIRED(GPT_CUDA_MEMBER)
  GPT_CUDA_OPTIONAL(GPT_CUDA_MEMBER)
#undef GPT_CUDA_MEMBER
  // Optional too. Headers before 12.4 have no type for it.
  CUresult (*StreamGetGreenCtx)(CUstream stream, void** green_context) = nullptr;

 private:
  struct Gpu {
    CUdevice handle = 0;
    // Retained for good, as the CUDA runtime does: the last release would reset the device.
    CUcontext primary = nullptr;
  };

  Result load() noexcept;
  Result explain(CUresult code, const char* call) const noexcept;
  Result current_ordinal(int32_t* out) const noexcept;
  Result primary_place(int32_t ordinal, events::Place* out) noexcept;

  int version_ = 0;
  std::vector<Gpu> gpus_;
  std::mutex primary_mutex_;
};

}  // namespace gpt::backend::cuda
