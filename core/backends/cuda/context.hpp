#pragma once

#include <mutex>
#include <optional>

#include "core/backends/cuda/driver.hpp"

namespace gpt::backend::cuda {

// The calls on one CUDA context. All but `enter` and `owns` need it current.
class Context {
 public:
  static constexpr const char* method = "CUDA events";
  static constexpr uint64_t unreported_cache_bytes = 0;
  static constexpr bool reads_from_anywhere = false;
  struct Saved {
    bool pushed;
    // If ours was pushed: the one below it, or null.
    CUcontext callers;
    // That one is a green context on our device.
    bool callers_is_green;
  };
  using CaptureMode = CUstreamCaptureMode;

  Context(const Driver& driver, const events::Place& place) noexcept
      : driver_(driver), handle_(static_cast<CUcontext>(place.context)), ordinal_(place.ordinal) {}

  Result open(Traits* traits) noexcept;
  void close() noexcept;
  // NVIDIA does not say how many records a stream holds.
  static size_t room_for_marks() noexcept { return 0; }

  // Ids never repeat, so one call shows that the context is both current and still the same one.
  Result enter(Saved* saved) noexcept {
    unsigned long long current = 0;
    *saved = {};
    if (id_ && driver_.CtxGetId(nullptr, &current) == CUDA_SUCCESS && current == *id_) [[likely]]
      return ok;
    return enter_with_care(saved);
  }
  Result enter_to_record(void* /*stream*/, Saved* saved) noexcept { return enter(saved); }
  static Result blame_reset(Result failure) noexcept { return failure; }
  void leave(Saved saved) const noexcept {
    CUcontext popped = nullptr;
    if (saved.pushed) driver_.CtxPopCurrent(&popped);
  }
  static bool is_another(Saved saved) noexcept { return saved.callers != nullptr; }
  static bool is_green_sibling(Saved saved) noexcept { return saved.callers_is_green; }

  Result relax_capture(CaptureMode* callers) const noexcept {
    *callers = CU_STREAM_CAPTURE_MODE_RELAXED;
    return GPT_CUDA(driver_, ThreadExchangeStreamCaptureMode, callers);
  }
  void restore_capture(CaptureMode callers) const noexcept {
    driver_.ThreadExchangeStreamCaptureMode(&callers);
  }
  Result is_capturing(void* stream, bool* capturing) const noexcept {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    GPT_TRY(GPT_CUDA(driver_, StreamIsCapturing, static_cast<CUstream>(stream), &status));
    *capturing = status != CU_STREAM_CAPTURE_STATUS_NONE;
    return ok;
  }

  Result capture_of(void* stream, uint64_t* capture) const noexcept {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    cuuint64_t id = 0;
    GPT_TRY(GPT_CUDA(driver_, StreamGetCaptureInfo, static_cast<CUstream>(stream), &status, &id));
    *capture = status == CU_STREAM_CAPTURE_STATUS_ACTIVE ? id + 1 : 0;
    return ok;
  }

  Result owns(void* stream, bool* ours) const noexcept;
  Result create_stream(int priority, void** out) const noexcept;
  void destroy_stream(void* stream) const noexcept;

  Result create_event(void** out) const noexcept;
  void destroy_event(void* event) const noexcept;
  Result record(void* event, void* stream) const noexcept {
    return GPT_CUDA(driver_, EventRecord, static_cast<CUevent>(event),
                    static_cast<CUstream>(stream));
  }
  Result query(void* event) const noexcept;
  Result synchronize(void* event) const noexcept;
  Result elapsed(void* start, void* stop, float* ms) const noexcept;

  Result allocate(uint64_t bytes, uint64_t* address) const noexcept;
  void free(uint64_t address) const noexcept;
  Result fill(void* stream, uint64_t address, uint64_t bytes) const noexcept;

  Result allocate_word(events::SharedWord* out) const noexcept;
  void free_word(const events::SharedWord& word) const noexcept;
  Result wait_for_word(void* stream, const events::SharedWord& word, uint32_t least) const noexcept;

  static bool can_stamp() noexcept { return true; }
  Result load_stamp_kernels(void** stamp, void** clock) noexcept;
  Result allocate_shared(uint64_t bytes, void** host, uint64_t* device) const noexcept;
  // One thread.
  Result launch(void* kernel, void* stream, void** arguments) const noexcept;

  Result drain() const noexcept;
  Result spin(void* stream, int64_t ns) noexcept;

 private:
  Result make_witness() noexcept;
  Result enter_with_care(Saved* saved) noexcept;
  [[nodiscard]] bool green_sibling_is_current() const noexcept;
  Result require_same_context() const noexcept;
  bool witness_is_gone(CUresult* code) const noexcept;
  CUresult read_witness(unsigned long long* id) const noexcept;

  const Driver& driver_;
  CUcontext handle_;
  const int32_t ordinal_;
  CUdevice device_ = 0;
  // From CUDA 12 on.
  std::optional<unsigned long long> id_;

  // A destroyed context's handle may crash the driver or name a newer context, so it cannot be
  // asked whether it lives. An allocation goes with its context, any address may be asked about,
  // and allocations have ids that never repeat.
  void* pinned_witness_ = nullptr;
  // In its place, where the driver tells no id of pinned memory.
  CUdeviceptr device_witness_ = 0;
  std::optional<unsigned long long> witness_id_;

  CUmodule stamp_module_ = nullptr;
  std::mutex spin_mutex_;
  CUmodule spin_module_ = nullptr;
  CUfunction spin_kernel_ = nullptr;
};

}  // namespace gpt::backend::cuda
