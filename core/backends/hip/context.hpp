#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "core/backends/hip/runtime.hpp"

namespace gpt::backend::hip {

// The calls on one HIP device. Those that make something, or take a default stream, need it
// current.
class Context {
 public:
  static constexpr const char* method = "HIP events";
  // The largest Infinity Cache. It lies behind the L2, and no attribute tells of it.
  static constexpr uint64_t unreported_cache_bytes = 256 << 20;
  // hipEventElapsedTime looks at neither the thread's device nor any capture.
  static constexpr bool reads_from_anywhere = true;
  struct Saved {
    int ordinal;
  };
  using CaptureMode = hipStreamCaptureMode;

  Context(const Runtime& runtime, const events::Place& place) noexcept
      : runtime_(runtime), ordinal_(place.ordinal) {}

  Result open(Traits* traits) noexcept;
  void close() noexcept;

  [[nodiscard]] size_t room_for_marks() const noexcept;

  Result enter(Saved* saved) const noexcept;
  // The runtime refuses a stream that went with a reset, and events outlive one, so a record can
  // do without the witness. It is asked after a failure, and before any reading.
  Result enter_to_record(void* stream, Saved* saved) const noexcept {
    if (was_reset_.load(std::memory_order_relaxed)) return events::context_gone;
    saved->ordinal = ordinal_;
    return events::is_default_stream(stream) ? make_current(saved) : ok;
  }
  Result enter_to_read(Saved* saved) const noexcept {
    saved->ordinal = ordinal_;
    return require_witness();
  }
  Result blame_reset(Result failure) const noexcept;
  void leave(Saved saved) const noexcept {
    if (is_another(saved)) static_cast<void>(GPT_HIP_CODE(runtime_, SetDevice, saved.ordinal));
  }
  static bool is_green_sibling(Saved /*saved*/) noexcept { return false; }
  [[nodiscard]] bool is_another(Saved saved) const noexcept { return saved.ordinal != ordinal_; }

  Result relax_capture(CaptureMode* callers) const noexcept;
  void restore_capture(CaptureMode callers) const noexcept;
  Result is_capturing(void* stream, bool* capturing) const noexcept {
    hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
    GPT_TRY(GPT_HIP(runtime_, StreamIsCapturing, static_cast<hipStream_t>(stream), &status));
    *capturing = status != hipStreamCaptureStatusNone;
    return ok;
  }

  Result owns(void* stream, bool* ours) const noexcept;
  Result create_stream(int priority, void** out) const noexcept;
  void destroy_stream(void* stream) const noexcept;

  Result create_event(void** out) const noexcept;
  void destroy_event(void* event) const noexcept;
  Result record(void* event, void* stream) const noexcept {
    return GPT_HIP(runtime_, EventRecord, static_cast<hipEvent_t>(event),
                   static_cast<hipStream_t>(stream));
  }
  Result query(void* event) const noexcept;
  // hipEventSynchronize holds the event's lock, which would stall other readers, so core polls.
  static Result synchronize(void* /*event*/) noexcept { return unsupported; }
  Result elapsed(void* start, void* stop, float* ms) const noexcept;

  Result allocate(uint64_t bytes, uint64_t* address) const noexcept;
  void free(uint64_t address) const noexcept;
  Result fill(void* stream, uint64_t address, uint64_t bytes) const noexcept;

  Result allocate_word(events::SharedWord* out) const noexcept;
  void free_word(const events::SharedWord& word) const noexcept;
  Result wait_for_word(void* stream, const events::SharedWord& word, uint32_t least) const noexcept;

  [[nodiscard]] bool can_stamp() const noexcept { return runtime_.can_stamp(); }
  Result capture_of(void* stream, uint64_t* capture) const noexcept;
  Result load_stamp_kernels(void** stamp, void** clock) noexcept;
  Result allocate_shared(uint64_t bytes, void** host, uint64_t* device) const noexcept;
  // One thread.
  Result launch(void* kernel, void* stream, void** arguments) const noexcept;

  Result drain() const noexcept;
  Result spin(void* stream, int64_t ns) const noexcept;

 private:
  Result make_current(Saved* saved) const noexcept {
    GPT_TRY(GPT_HIP(runtime_, GetDevice, &saved->ordinal));
    return is_another(*saved) ? GPT_HIP(runtime_, SetDevice, ordinal_) : ok;
  }
  Result require_witness() const noexcept;
  bool shows_reset(hipError_t code, uint64_t id) const noexcept;
  hipError_t read_witness(uint64_t* id) const noexcept;

  const Runtime& runtime_;
  const int32_t ordinal_;
  mutable std::mutex pair_mutex_;

  std::vector<char> stamp_code_;
  // Compiling takes too long to try it again for each region.
  std::string compile_failure_;
  hipModule_t stamp_module_ = nullptr;

  // Nothing tells of a reset, after which our streams and memory may crash the runtime. An
  // allocation goes with them, any address may be asked about, and allocations have ids.
  void* witness_ = nullptr;
  std::optional<uint64_t> witness_id_;
  mutable std::atomic<bool> was_reset_{false};
};

}  // namespace gpt::backend::hip
