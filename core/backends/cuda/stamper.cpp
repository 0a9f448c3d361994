#include "core/backends/cuda/stamper.hpp"

#include <chrono>
#include <cstddef>
#include <cstring>

#include "stamp_ptx.hpp"

namespace gpt::backend::cuda {

static_assert(offsetof(StampRing, words) == 0x200000 && StampRing::places == 0x40000,
              "stamp.ptx has these numbers");

Result Stamper::open(StampRing** out) noexcept {
  if (!is_open_.load(std::memory_order_acquire)) {
    const std::lock_guard guard(open_mutex_);
    if (!is_open_) GPT_TRY(prepare());
    is_open_ = true;
  }
  *out = &static_cast<Shared*>(shared_)->ring;
  return ok;
}

// After a failure, the next try keeps what this one made.
Result Stamper::prepare() noexcept {
  constexpr size_t counter_bytes = sizeof(StampRing::counts);
  if (!module_) GPT_TRY(GPT_CUDA(driver_, ModuleLoadData, &module_, stamp_ptx));
  GPT_TRY(GPT_CUDA(driver_, ModuleGetFunction, &stamp_kernel_, module_, "gputimer_stamp"));
  GPT_TRY(GPT_CUDA(driver_, ModuleGetFunction, &clock_kernel_, module_, "gputimer_clock"));
  if (!counters_) GPT_TRY(GPT_CUDA(driver_, MemAlloc, &counters_, counter_bytes));
  if (!shared_)
    GPT_TRY(GPT_CUDA(driver_, MemHostAlloc, &shared_, sizeof(Shared), CU_MEMHOSTALLOC_DEVICEMAP));
  GPT_TRY(GPT_CUDA(driver_, MemHostGetDevicePointer, &shared_on_device_, shared_, 0));
  if (!clock_stream_)
    GPT_TRY(
        GPT_CUDA(driver_, StreamCreateWithPriority, &clock_stream_, CU_STREAM_NON_BLOCKING, -1));
  if (!clock_read_) GPT_TRY(GPT_CUDA(driver_, EventCreate, &clock_read_, CU_EVENT_DISABLE_TIMING));

  std::memset(shared_, 0, sizeof(StampRing));
  GPT_TRY(GPT_CUDA(driver_, MemsetD8Async, counters_, 0, counter_bytes, clock_stream_));
  GPT_TRY(launch_clock());
  GPT_TRY(GPT_CUDA(driver_, EventSynchronize, clock_read_));
  step_ns_ = static_cast<Shared*>(shared_)->step;
  return ok;
}

Result Stamper::stamp(void* stream, uint64_t tag) noexcept {
  void* arguments[] = {&counters_, &shared_on_device_, &tag};
  return GPT_CUDA(driver_, LaunchKernel, stamp_kernel_, 1, 1, 1, 1, 1, 1, 0,
                  static_cast<CUstream>(stream), arguments, nullptr);
}

Result Stamper::launch_clock() noexcept {
  CUdeviceptr out = shared_on_device_ + offsetof(Shared, now);
  void* arguments[] = {&out};
  GPT_TRY(GPT_CUDA(driver_, LaunchKernel, clock_kernel_, 1, 1, 1, 1, 1, 1, 0, clock_stream_,
                   arguments, nullptr));
  return GPT_CUDA(driver_, EventRecord, clock_read_, clock_stream_);
}

Result Stamper::read_clock(StampClock* out) noexcept {
  using Clock = std::chrono::steady_clock;
  const std::unique_lock guard(clock_mutex_, std::try_to_lock);
  if (!guard) return not_ready;
  out->step_ns = static_cast<double>(step_ns_);
  // A reading that is still queued shows a busy device.
  GPT_TRY(GPT_CUDA(driver_, EventQuery, clock_read_));
  GPT_TRY(launch_clock());
  const auto deadline = Clock::now() + std::chrono::microseconds(200);
  for (bool is_late = false;; is_late = Clock::now() > deadline) {
    const Result result = GPT_CUDA(driver_, EventQuery, clock_read_);
    if (result.status == GPT_OK) break;
    if (result.status != GPT_NOT_READY || is_late) return result;
  }
  const Shared& shared = *static_cast<Shared*>(shared_);
  // Another program can make the clock's step finer while it runs, so it is measured each time.
  step_ns_ = shared.step;
  *out = {shared.now, static_cast<double>(step_ns_)};
  return ok;
}

}  // namespace gpt::backend::cuda
