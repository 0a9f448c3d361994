#include "core/backends/hip/context.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <string_view>

#include "core/backends/hip/compiler.hpp"

namespace gpt::backend::hip {
namespace {

// An allowance, not a measurement, for waking the callback's thread and then the stream.
constexpr int64_t callback_handover_ns = 250'000;

// The runtime's own reading of a numeric or boolean setting.
long setting(const char* name, long otherwise) noexcept {
  const char* const text = std::getenv(name);
  if (!text) return otherwise;
  return std::string_view(text) == "true" ? 1 : std::strtol(text, nullptr, 10);
}

}  // namespace

Result Context::open(Traits* traits) noexcept {
  int cache_bytes = 0;
  int can_wait = 0;
  GPT_TRY(
      GPT_HIP(runtime_, DeviceGetAttribute, &cache_bytes, hipDeviceAttributeL2CacheSize, ordinal_));
  GPT_TRY(GPT_HIP(runtime_, DeviceGetAttribute, &can_wait, hipDeviceAttributeCanUseStreamWaitValue,
                  ordinal_));
  GPT_TRY(runtime_.name_device(ordinal_, traits->name, sizeof traits->name));
  traits->cache_bytes = static_cast<uint64_t>(cache_bytes);
  traits->resolution_ns = 1000;
  // Without direct dispatch a thread of the runtime submits each command once the last has ended,
  // so a gate cannot keep the host's delays out of a sample.
  traits->can_gate = can_wait != 0 && setting("AMD_DIRECT_DISPATCH", 1) != 0;
  traits->work_slack_ns = callback_handover_ns;

  uint64_t id = 0;
  GPT_TRY(GPT_HIP(runtime_, Malloc, &witness_, size_t{1}));
  GPT_TRY(runtime_.check(read_witness(&id), "hipPointerGetAttribute"));
  witness_id_ = id;
  return ok;
}

void Context::close() noexcept {
  if (witness_) free(reinterpret_cast<uintptr_t>(witness_));
}

// A call that finds the hardware queue full spins until it has room. Marks get half of the packets.
size_t Context::room_for_marks() const noexcept {
  const long packets = setting("ROC_AQL_QUEUE_SIZE", runtime_.major_version() < 6 ? 4096 : 16384);
  return static_cast<size_t>(std::max(packets, 0L)) / 2;
}

Result Context::enter(Saved* saved) const noexcept {
  GPT_TRY(require_witness());
  return make_current(saved);
}

Result Context::blame_reset(Result failure) const noexcept {
  if (failure.status == GPT_ERROR_CAPTURING) return failure;
  uint64_t id = 0;
  const hipError_t code = read_witness(&id);
  return shows_reset(code, id) ? events::context_gone : failure;
}

bool Context::shows_reset(hipError_t code, uint64_t id) const noexcept {
  const bool gone = code == hipSuccess ? id != witness_id_
                                       : code == hipErrorInvalidValue && !runtime_.is_fault(code);
  if (gone) was_reset_.store(true, std::memory_order_relaxed);
  return gone;
}

Result Context::require_witness() const noexcept {
  if (!witness_id_) return ok;
  uint64_t id = 0;
  const hipError_t code = read_witness(&id);
  if (shows_reset(code, id)) return events::context_gone;
  return runtime_.check(code, "hipPointerGetAttribute");
}

// The runtime writes only 32 bits of the id, so `id` must start as zero.
hipError_t Context::read_witness(uint64_t* id) const noexcept {
  return GPT_HIP_CODE(runtime_, PointerGetAttribute, id, HIP_POINTER_ATTRIBUTE_BUFFER_ID, witness_);
}

Result Context::relax_capture(CaptureMode* callers) const noexcept {
  *callers = hipStreamCaptureModeRelaxed;
  return GPT_HIP(runtime_, ThreadExchangeStreamCaptureMode, callers);
}

void Context::restore_capture(CaptureMode callers) const noexcept {
  static_cast<void>(GPT_HIP_CODE(runtime_, ThreadExchangeStreamCaptureMode, &callers));
}

Result Context::owns(void* stream, bool* ours) const noexcept {
  events::Place place;
  GPT_TRY(runtime_.place_of(stream, &place));
  *ours = place.ordinal == ordinal_;
  return ok;
}

Result Context::create_stream(int priority, void** out) const noexcept {
  hipStream_t stream = nullptr;
  GPT_TRY(GPT_HIP(runtime_, StreamCreateWithPriority, &stream, hipStreamNonBlocking, priority));
  *out = stream;
  return ok;
}

void Context::destroy_stream(void* stream) const noexcept {
  static_cast<void>(GPT_HIP_CODE(runtime_, StreamDestroy, static_cast<hipStream_t>(stream)));
}

// hipEventDisableSystemFence would be cheaper, but the host could then see a point reached before
// the results of the work ahead of it.
Result Context::create_event(void** out) const noexcept {
  hipEvent_t event = nullptr;
  GPT_TRY(GPT_HIP(runtime_, EventCreateWithFlags, &event, hipEventDefault));
  *out = event;
  return ok;
}

void Context::destroy_event(void* event) const noexcept {
  static_cast<void>(GPT_HIP_CODE(runtime_, EventDestroy, static_cast<hipEvent_t>(event)));
}

// hipEventQuery ruins graph captures whatever the thread's mode, in ways that differ by version,
// and reads the event's last stream, which may be destroyed. Measuring does neither.
Result Context::query(void* event) const noexcept {
  float ms = 0;
  return elapsed(event, event, &ms);
}

// The runtime locks one event and then the other, so two threads that read a pair in opposite
// orders would deadlock.
Result Context::elapsed(void* start, void* stop, float* ms) const noexcept {
  std::unique_lock guard(pair_mutex_, std::defer_lock);
  if (start != stop) guard.lock();
  return GPT_HIP(runtime_, EventElapsedTime, ms, static_cast<hipEvent_t>(start),
                 static_cast<hipEvent_t>(stop));
}

Result Context::allocate(uint64_t bytes, uint64_t* address) const noexcept {
  void* allocated = nullptr;
  GPT_TRY(GPT_HIP(runtime_, Malloc, &allocated, bytes));
  *address = reinterpret_cast<uintptr_t>(allocated);
  return ok;
}

void Context::free(uint64_t address) const noexcept {
  static_cast<void>(GPT_HIP_CODE(runtime_, Free, reinterpret_cast<void*>(address)));
}

Result Context::fill(void* stream, uint64_t address, uint64_t bytes) const noexcept {
  return GPT_HIP(runtime_, MemsetAsync, reinterpret_cast<void*>(address), 0, bytes,
                 static_cast<hipStream_t>(stream));
}

// Signal memory comes only in eight bytes, which the host and the device see at one address.
Result Context::allocate_word(events::SharedWord* out) const noexcept {
  void* signal = nullptr;
  GPT_TRY(GPT_HIP(runtime_, ExtMallocWithFlags, &signal, sizeof(uint64_t), hipMallocSignalMemory));
  *static_cast<uint64_t*>(signal) = 0;
  *out = {static_cast<uint32_t*>(signal), reinterpret_cast<uintptr_t>(signal)};
  return ok;
}

void Context::free_word(const events::SharedWord& word) const noexcept { free(word.device); }

Result Context::wait_for_word(void* stream, const events::SharedWord& word,
                              uint32_t least) const noexcept {
  // ROCm 5.2 takes this stream's handle for an address here, and crashes.
  if (reinterpret_cast<uintptr_t>(stream) == events::per_thread_stream &&
      runtime_.major_version() < 6) {
    return unsupported;
  }
  return GPT_HIP(runtime_, StreamWaitValue32, static_cast<hipStream_t>(stream), word.host, least,
                 hipStreamWaitValueGte, UINT32_MAX);
}

Result Context::capture_of(void* stream, uint64_t* capture) const noexcept {
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  unsigned long long id = 0;
  GPT_TRY(GPT_HIP(runtime_, StreamGetCaptureInfo, static_cast<hipStream_t>(stream), &status, &id));
  *capture = status == hipStreamCaptureStatusActive ? id + 1 : 0;
  return ok;
}

Result Context::load_stamp_kernels(void** stamp, void** clock) noexcept {
  // hipDeviceAttributeWallClockRate, which the headers of ROCm 5.2 lack.
  constexpr auto wall_clock_rate = static_cast<hipDeviceAttribute_t>(10017);
  if (!stamp_module_) {
    int khz = 0;
    GPT_TRY(GPT_HIP(runtime_, DeviceGetAttribute, &khz, wall_clock_rate, ordinal_));
    if (khz <= 0) return {GPT_ERROR_CAPTURING, "the device has no clock that a kernel can read"};
    GPT_TRY(contained([&]() -> Result {
      if (compile_failure_.empty())
        compile_failure_ = compile_stamp_kernels(runtime_, khz, stamp_code_).message;
      return compile_failure_.empty() ? ok : Result{GPT_ERROR_RUNTIME, compile_failure_.c_str()};
    }));
    GPT_TRY(GPT_HIP(runtime_, ModuleLoadData, &stamp_module_, stamp_code_.data()));
  }
  hipFunction_t kernel = nullptr;
  GPT_TRY(GPT_HIP(runtime_, ModuleGetFunction, &kernel, stamp_module_, "gputimer_stamp"));
  *stamp = kernel;
  GPT_TRY(GPT_HIP(runtime_, ModuleGetFunction, &kernel, stamp_module_, "gputimer_clock"));
  *clock = kernel;
  return ok;
}

// The host and the device see it at one address.
Result Context::allocate_shared(uint64_t bytes, void** host, uint64_t* device) const noexcept {
  GPT_TRY(GPT_HIP(runtime_, HostMalloc, host, bytes, hipHostMallocMapped | hipHostMallocCoherent));
  *device = reinterpret_cast<uintptr_t>(*host);
  return ok;
}

Result Context::launch(void* kernel, void* stream, void** arguments) const noexcept {
  // Some versions of ROCm 7 would invalidate every capture in the process.
  if (!stream && runtime_.major_version() >= 7) return unsupported;
  return GPT_HIP(runtime_, ModuleLaunchKernel, static_cast<hipFunction_t>(kernel), 1U, 1U, 1U, 1U,
                 1U, 1U, 0U, static_cast<hipStream_t>(stream), arguments, nullptr);
}

Result Context::drain() const noexcept {
  return runtime_.check(runtime_.call(runtime_.DeviceSynchronize), "hipDeviceSynchronize");
}

// A kernel would need a compiler for each GPU. A callback holds the stream just as well, for `ns`
// by the host's clock plus the time that the runtime takes to hand over to it and back.
Result Context::spin(void* stream, int64_t ns) const noexcept {
  const hipStreamCallback_t hold = [](hipStream_t, hipError_t, void* length) {
    using Clock = std::chrono::steady_clock;
    const auto end = Clock::now() + std::chrono::nanoseconds(reinterpret_cast<intptr_t>(length));
    while (Clock::now() < end) {
    }
  };
  return GPT_HIP(runtime_, StreamAddCallback, static_cast<hipStream_t>(stream), hold,
                 reinterpret_cast<void*>(ns), 0U);
}

}  // namespace gpt::backend::hip
