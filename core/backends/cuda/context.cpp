#include "core/backends/cuda/context.hpp"

#include <algorithm>

#include "spin_ptx.hpp"
#include "stamp_ptx.hpp"

namespace gpt::backend::cuda {

Result Context::open(Traits* traits) noexcept {
  int cache_bytes = 0;
  GPT_TRY(GPT_CUDA(driver_, CtxGetDevice, &device_));
  GPT_TRY(GPT_CUDA(driver_, DeviceGetAttribute, &cache_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE,
                   device_));
  GPT_TRY(driver_.name_device(ordinal_, traits->name, sizeof traits->name));
  traits->cache_bytes = static_cast<uint64_t>(cache_bytes);
  traits->resolution_ns = 500;
  traits->can_block = true;
  traits->can_gate = driver_.StreamWaitValue32 != nullptr;

  GPT_TRY(make_witness());
  if (!driver_.CtxGetId) return ok;
  unsigned long long id = 0;
  GPT_TRY(GPT_CUDA(driver_, CtxGetId, nullptr, &id));
  id_ = id;
  return ok;
}

void Context::close() noexcept {
  if (spin_module_) driver_.ModuleUnload(spin_module_);
  if (pinned_witness_) driver_.MemFreeHost(pinned_witness_);
  if (device_witness_) driver_.MemFree(device_witness_);
}

// Pinned memory comes first, since it can be had while the application fills the GPU's own.
Result Context::make_witness() noexcept {
  unsigned long long id = 0;
  GPT_TRY(GPT_CUDA(driver_, MemHostAlloc, &pinned_witness_, 1, 0));
  if (read_witness(&id) != CUDA_SUCCESS) {
    GPT_TRY(GPT_CUDA(driver_, MemAlloc, &device_witness_, 1));
    GPT_TRY(driver_.check(read_witness(&id), "cuPointerGetAttribute"));
  }
  witness_id_ = id;
  return ok;
}

Result Context::enter_with_care(Saved* saved) noexcept {
  CUcontext current = nullptr;
  GPT_TRY(GPT_CUDA(driver_, CtxGetCurrent, &current));
  if (current != handle_) {
    // A failure to tell may come from the caller's context, and is judged again under ours.
    if (CUresult ignored = CUDA_SUCCESS; witness_is_gone(&ignored)) return events::context_gone;
    const bool is_green = current && green_sibling_is_current();
    GPT_TRY(GPT_CUDA(driver_, CtxPushCurrent, handle_));
    *saved = {true, current, is_green};
  }
  const Result result = require_same_context();
  if (result.status != GPT_OK) leave(*saved);
  return result;
}

bool Context::green_sibling_is_current() const noexcept {
  void* green = nullptr;
  CUdevice device = 0;
  return driver_.StreamGetGreenCtx && driver_.StreamGetGreenCtx(nullptr, &green) == CUDA_SUCCESS &&
         green && driver_.CtxGetDevice(&device) == CUDA_SUCCESS && device == device_;
}

Result Context::require_same_context() const noexcept {
  if (!id_) {
    CUresult code = CUDA_SUCCESS;
    if (witness_is_gone(&code)) return events::context_gone;
    return driver_.check(code, "cuPointerGetAttribute");
  }
  unsigned long long current = 0;
  GPT_TRY(GPT_CUDA(driver_, CtxGetId, nullptr, &current));
  return current == *id_ ? ok : events::context_gone;
}

bool Context::witness_is_gone(CUresult* code) const noexcept {
  if (!witness_id_) return false;
  unsigned long long id = 0;
  *code = read_witness(&id);
  return *code == CUDA_ERROR_INVALID_VALUE || (*code == CUDA_SUCCESS && id != *witness_id_);
}

CUresult Context::read_witness(unsigned long long* id) const noexcept {
  const CUdeviceptr witness =
      device_witness_ ? device_witness_ : reinterpret_cast<CUdeviceptr>(pinned_witness_);
  return driver_.PointerGetAttribute(id, CU_POINTER_ATTRIBUTE_BUFFER_ID, witness);
}

Result Context::owns(void* stream, bool* ours) const noexcept {
  CUcontext context = nullptr;
  GPT_TRY(GPT_CUDA(driver_, StreamGetCtx, static_cast<CUstream>(stream), &context));
  *ours = context == handle_;
  return ok;
}

Result Context::create_stream(int priority, void** out) const noexcept {
  CUstream stream = nullptr;
  GPT_TRY(GPT_CUDA(driver_, StreamCreateWithPriority, &stream, CU_STREAM_NON_BLOCKING, priority));
  *out = stream;
  return ok;
}

void Context::destroy_stream(void* stream) const noexcept {
  driver_.StreamDestroy(static_cast<CUstream>(stream));
}

Result Context::create_event(void** out) const noexcept {
  CUevent event = nullptr;
  GPT_TRY(GPT_CUDA(driver_, EventCreate, &event, CU_EVENT_DEFAULT));
  *out = event;
  return ok;
}

void Context::destroy_event(void* event) const noexcept {
  driver_.EventDestroy(static_cast<CUevent>(event));
}

Result Context::query(void* event) const noexcept {
  return GPT_CUDA(driver_, EventQuery, static_cast<CUevent>(event));
}

Result Context::synchronize(void* event) const noexcept {
  return GPT_CUDA(driver_, EventSynchronize, static_cast<CUevent>(event));
}

Result Context::elapsed(void* start, void* stop, float* ms) const noexcept {
  return GPT_CUDA(driver_, EventElapsedTime, ms, static_cast<CUevent>(start),
                  static_cast<CUevent>(stop));
}

Result Context::allocate(uint64_t bytes, uint64_t* address) const noexcept {
  CUdeviceptr allocated = 0;
  GPT_TRY(GPT_CUDA(driver_, MemAlloc, &allocated, bytes));
  *address = allocated;
  return ok;
}

void Context::free(uint64_t address) const noexcept { driver_.MemFree(address); }

Result Context::fill(void* stream, uint64_t address, uint64_t bytes) const noexcept {
  return GPT_CUDA(driver_, MemsetD8Async, address, 0, bytes, static_cast<CUstream>(stream));
}

Result Context::allocate_shared(uint64_t bytes, void** host, uint64_t* device) const noexcept {
  void* allocated = nullptr;
  CUdeviceptr mapped = 0;
  GPT_TRY(GPT_CUDA(driver_, MemHostAlloc, &allocated, bytes, CU_MEMHOSTALLOC_DEVICEMAP));
  const Result result = GPT_CUDA(driver_, MemHostGetDevicePointer, &mapped, allocated, 0);
  if (result.status == GPT_OK) {
    *host = allocated;
    *device = mapped;
  } else {
    driver_.MemFreeHost(allocated);
  }
  return result;
}

Result Context::allocate_word(events::SharedWord* out) const noexcept {
  void* host = nullptr;
  GPT_TRY(allocate_shared(sizeof(uint32_t), &host, &out->device));
  out->host = static_cast<uint32_t*>(host);
  return ok;
}

void Context::free_word(const events::SharedWord& word) const noexcept {
  driver_.MemFreeHost(word.host);
}

Result Context::wait_for_word(void* stream, const events::SharedWord& word,
                              uint32_t least) const noexcept {
  return GPT_CUDA(driver_, StreamWaitValue32, static_cast<CUstream>(stream), word.device, least,
                  CU_STREAM_WAIT_VALUE_GEQ);
}

Result Context::drain() const noexcept {
  return driver_.check(driver_.CtxSynchronize(), "cuCtxSynchronize");
}

Result Context::spin(void* stream, int64_t ns) noexcept {
  {
    const std::lock_guard guard(spin_mutex_);
    if (!spin_module_) GPT_TRY(GPT_CUDA(driver_, ModuleLoadData, &spin_module_, spin_ptx));
    if (!spin_kernel_)
      GPT_TRY(GPT_CUDA(driver_, ModuleGetFunction, &spin_kernel_, spin_module_, "gputimer_spin"));
  }
  auto wanted_ns = static_cast<uint64_t>(std::max<int64_t>(ns, 0));
  void* arguments[] = {&wanted_ns};
  return launch(spin_kernel_, stream, arguments);
}

Result Context::load_stamp_kernels(void** stamp, void** clock) noexcept {
  if (!stamp_module_) GPT_TRY(GPT_CUDA(driver_, ModuleLoadData, &stamp_module_, stamp_ptx));
  CUfunction kernel = nullptr;
  GPT_TRY(GPT_CUDA(driver_, ModuleGetFunction, &kernel, stamp_module_, "gputimer_stamp"));
  *stamp = kernel;
  GPT_TRY(GPT_CUDA(driver_, ModuleGetFunction, &kernel, stamp_module_, "gputimer_clock"));
  *clock = kernel;
  return ok;
}

Result Context::launch(void* kernel, void* stream, void** arguments) const noexcept {
  return GPT_CUDA(driver_, LaunchKernel, static_cast<CUfunction>(kernel), 1, 1, 1, 1, 1, 1, 0,
                  static_cast<CUstream>(stream), arguments, nullptr);
}

}  // namespace gpt::backend::cuda
