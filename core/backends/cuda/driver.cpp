#include "core/backends/cuda/driver.hpp"

#include <algorithm>

#include "core/backends/vendor_library.hpp"

namespace gpt::backend::cuda {
namespace {

constexpr int oldest_version = 11040;

}  // namespace

Result Driver::load() noexcept {
  VendorLibrary library;
  // The name without a number may be the toolkit's stub.
  GPT_TRY(library.load("libcuda.so", {"libcuda.so.1"},
                       "install the NVIDIA driver, or give this container the GPU"));

  PFN_cuDriverGetVersion_v2020 get_version = nullptr;
  PFN_cuGetProcAddress_v11030 get_address = nullptr;
  if (library.find("cuDriverGetVersion", get_version))
    GPT_TRY(check(get_version(&version_), "cuDriverGetVersion"));
  if (version_ < oldest_version || !library.find("cuGetProcAddress", get_address)) {
    return error(GPT_ERROR_BACKEND_UNAVAILABLE,
                 "the NVIDIA driver is for CUDA %d.%d; update it to one for 11.4 or later",
                 version_ / 1000, version_ % 1000 / 10);
  }

  const auto find = [&]<class Function>(const char* symbol, int version, Function*& out) -> Result {
    if (version > version_) return ok;
    void* address = nullptr;
    GPT_TRY(check(get_address(symbol, &address, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM),
                  "cuGetProcAddress"));
    out = reinterpret_cast<Function*>(address);
    if (out || version > oldest_version) return ok;
    return error(GPT_ERROR_BACKEND_UNAVAILABLE, "the NVIDIA driver lacks %s; install it again",
                 symbol);
  };
#define GPT_CUDA_FIND(entry, version) GPT_TRY(find("cu" #entry, version, entry));
  GPT_CUDA_REQUIRED(GPT_CUDA_FIND)
  GPT_CUDA_OPTIONAL(GPT_CUDA_FIND)
#undef GPT_CUDA_FIND
  return find("cuStreamGetGreenCtx", 12040, StreamGetGreenCtx);
}

Result Driver::start(int32_t* device_count) noexcept {
  GPT_TRY(load());
  GPT_TRY(GPT_CUDA(*this, Init, 0));
  GPT_TRY(GPT_CUDA(*this, DeviceGetCount, device_count));
  return contained([&] {
    gpus_.resize(static_cast<size_t>(*device_count));
    int ordinal = 0;
    for (Gpu& gpu : gpus_) GPT_TRY(GPT_CUDA(*this, DeviceGet, &gpu.handle, ordinal++));
    return ok;
  });
}

void Driver::describe(char* text, size_t capacity) const noexcept {
  std::snprintf(text, capacity, "CUDA driver %d.%d", version_ / 1000, version_ % 1000 / 10);
}

Result Driver::name_device(int32_t ordinal, char* text, size_t capacity) const noexcept {
  return GPT_CUDA(*this, DeviceGetName, text, static_cast<int>(capacity), gpus_[ordinal].handle);
}

Result Driver::default_place(int32_t ordinal, events::Place* out) noexcept {
  CUcontext current = nullptr;
  GPT_TRY(GPT_CUDA(*this, CtxGetCurrent, &current));
  if (!current) return primary_place(std::max(ordinal, 0), out);

  *out = {current};
  const Result found = current_ordinal(&out->ordinal);
  if (found.status == GPT_ERROR_DEVICE_LOST && ordinal >= 0) return primary_place(ordinal, out);
  GPT_TRY(found);
  if (ordinal >= 0 && ordinal != out->ordinal) return primary_place(ordinal, out);

  // cudaDeviceReset, and cudaSetDevice before CUDA 12, leave an inactive primary context current.
  unsigned version = 0;
  const CUresult code = CtxGetApiVersion(current, &version);
  if (code == CUDA_ERROR_INVALID_CONTEXT || code == CUDA_ERROR_CONTEXT_IS_DESTROYED)
    return primary_place(out->ordinal, out);
  return check(code, "cuCtxGetApiVersion");
}

Result Driver::place_of(void* stream, events::Place* out) const noexcept {
  CUcontext context = nullptr;
  GPT_TRY(GPT_CUDA(*this, StreamGetCtx, static_cast<CUstream>(stream), &context));
  GPT_TRY(GPT_CUDA(*this, CtxPushCurrent, context));
  *out = {context};
  const Result result = current_ordinal(&out->ordinal);
  CtxPopCurrent(&context);
  return result;
}

Result Driver::current_ordinal(int32_t* out) const noexcept {
  CUdevice device = 0;
  const CUresult code = CtxGetDevice(&device);
  if (code == CUDA_ERROR_CONTEXT_IS_DESTROYED) {
    return {GPT_ERROR_DEVICE_LOST,
            "this thread's context has been destroyed or reset; make another current, or name the "
            "device, as in \"cuda:0\""};
  }
  GPT_TRY(check(code, "cuCtxGetDevice"));
  const auto gpu = std::find_if(gpus_.begin(), gpus_.end(),
                                [&](const Gpu& known) { return known.handle == device; });
  if (gpu == gpus_.end()) return explain(CUDA_ERROR_INVALID_DEVICE, "cuCtxGetDevice");
  *out = static_cast<int32_t>(gpu - gpus_.begin());
  return ok;
}

Result Driver::primary_place(int32_t ordinal, events::Place* out) noexcept {
  const std::lock_guard guard(primary_mutex_);
  Gpu& gpu = gpus_[ordinal];
  unsigned flags = 0;
  int active = 0;
  GPT_TRY(GPT_CUDA(*this, DevicePrimaryCtxGetState, gpu.handle, &flags, &active));
  // After a reset, only another retain brings the context back.
  if (!gpu.primary || !active)
    GPT_TRY(GPT_CUDA(*this, DevicePrimaryCtxRetain, &gpu.primary, gpu.handle));
  *out = {gpu.primary, ordinal};
  return ok;
}

Result Driver::explain(CUresult code, const char* call) const noexcept {
  const char* code_name = nullptr;
  if (GetErrorName) GetErrorName(code, &code_name);
  return events::explain(code, code_name, call);
}

}  // namespace gpt::backend::cuda
