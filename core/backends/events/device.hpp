#pragma once

#include <cmath>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "core/backends/events/gates.hpp"
#include "core/backends/events/queue_watch.hpp"
#include "core/backends/events/scope.hpp"
#include "core/backends/events/stamper.hpp"

namespace gpt::backend::events {

// A device whose marks are the vendor's events. `Context` makes the vendor's calls.
template <class Context>
class EventDevice final : public Device {
 public:
  template <class Runtime>
  EventDevice(const Runtime& runtime, const Place& place) : context_(runtime, place) {
    traits_.ordinal = place.ordinal;
    traits_.resolution_is_nominal = true;
    traits_.anchoring = Anchoring::until_completion;
    traits_.work = Work::exact;
    traits_.can_adopt = true;
    traits_.can_flush_cache = true;
    traits_.can_drain = true;
  }

  ~EventDevice() override {
    clean_up(context_, [&] {
      if (reference_) context_.destroy_event(reference_);
      for (void* stream : anchor_streams_) {
        if (stream) context_.destroy_stream(stream);
      }
      if (scratch_bytes_ != 0) context_.free(scratch_);
      gates_.free_words(context_);
      context_.close();
    });
  }

  Result open() noexcept {
    return within(context_, Capture::relaxed, [&] {
      GPT_TRY(context_.open(&traits_));
      queue_watch_.set_limit(context_.room_for_marks());
      GPT_TRY(context_.create_stream(anchor_priorities[0], &anchor_streams_[0]));
      GPT_TRY(context_.create_event(&reference_));
      return context_.record(reference_, anchor_streams_[0]);
    });
  }

  [[nodiscard]] const Traits& traits() const noexcept override { return traits_; }
  [[nodiscard]] const char* method_name(uint32_t /*method*/) const noexcept override {
    return Context::method;
  }
  // Any other failure may pass, and must not split the context's timers between two devices.
  Result health() noexcept override {
    const Result result = within(context_, Capture::as_caller, [] { return ok; });
    return result.status == GPT_ERROR_DEVICE_LOST ? result : ok;
  }

  Result bind_stream(void* native, Stream* out) noexcept override {
    if (is_default_stream(native)) {
      const bool per_thread = reinterpret_cast<uintptr_t>(native) == per_thread_stream;
      // Both vendors take null for the legacy stream, and HIP before 6.3 takes nothing else.
      *out = {.handle = per_thread ? native : nullptr,
              .identity = per_thread ? per_thread_stream : 0,
              .module_flags = of_call,
              .per_thread = per_thread};
      return ok;
    }
    bool ours = false;
    GPT_TRY(context_.owns(native, &ours));
    if (!ours) {
      return {GPT_ERROR_DEVICE_MISMATCH,
              "the stream belongs to another device or context than the timer; make a timer on "
              "that stream"};
    }
    *out = {.handle = native, .identity = reinterpret_cast<uintptr_t>(native)};
    return ok;
  }

  Result bind_default_stream(const Target& target, Stream* out) noexcept override {
    GPT_TRY(bind_stream(target.stream, out));
    if (is_default_stream(target.stream)) out->module_flags = target.ordinal < 0 ? of_thread : 0;
    return ok;
  }

  Result create_stream(Stream* out) noexcept override {
    void* made = nullptr;
    GPT_TRY(within(context_, Capture::relaxed, [&] { return context_.create_stream(0, &made); }));
    *out = {.handle = made, .identity = reinterpret_cast<uintptr_t>(made), .module_flags = own};
    return ok;
  }

  void release_stream(const Stream& stream) noexcept override {
    if (stream.module_flags == own)
      clean_up(context_, [&] { context_.destroy_stream(stream.handle); });
  }

  Result create_mark(Mark** out) noexcept override {
    return contained([&] {
      auto mark = std::make_unique<EventMark>();
      GPT_TRY(within(context_, Capture::relaxed,
                     [&] { return context_.create_event(&mark->own_event); }));
      *out = mark.release();
      return ok;
    });
  }

  void destroy_mark(Mark* mark) noexcept override {
    reset(mark);
    const std::unique_ptr<EventMark> doomed(&of(mark));
    queue_watch_.forget(*doomed);
    clean_up(context_, [&] { context_.destroy_event(doomed->own_event); });
  }

  void reset(Mark* mark) noexcept override {
    void* const adopted = std::exchange(of(mark).adopted, nullptr);
    if (std::exchange(of(mark).owns_adopted, false)) [[unlikely]]
      clean_up(context_, [&] { context_.destroy_event(adopted); });
  }

  Result place(Mark* mark, const Stream& stream) noexcept override {
    reset(mark);
    std::atomic<uint32_t>& placements = of(mark).placements;
    placements.store(placements.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    typename Context::Saved callers{};
    GPT_TRY(context_.enter_to_record(stream.handle, &callers));
    Result result = require_timeable(stream, callers);
    if (result.status == GPT_OK) [[likely]]
      result = context_.record(of(mark).own_event, stream.handle);
    context_.leave(callers);
    return result.status == GPT_OK ? ok : context_.blame_reset(result);
  }

  Result place_if_room(Mark* mark, const Stream& stream) noexcept override {
    const uint64_t queue = stream.per_thread
                               ? std::hash<std::thread::id>()(std::this_thread::get_id())
                               : stream.identity;
    const auto is_pending = [this](void* event) {
      return read([&] { return context_.query(event); }).status == GPT_NOT_READY;
    };
    if (queue_watch_.is_full(queue, is_pending)) {
      return {GPT_ERROR_LIMIT,
              "the host is so far ahead of the device that more marks would fill the stream's "
              "hardware queue; time fewer regions, or wait for the device now and then"};
    }
    GPT_TRY(place(mark, stream));
    queue_watch_.note(of(mark), queue);
    return ok;
  }

  uint64_t capture_of(const Stream& stream) noexcept override {
    // The legacy stream is never captured, and the others' ids stay 0 after a failure.
    uint64_t capture = 0;
    if (!stream.handle || !context_.can_stamp()) return 0;
    static_cast<void>(within(context_, Capture::as_caller,
                             [&] { return context_.capture_of(stream.handle, &capture); }));
    return capture;
  }
  Result open_ring(StampRing** out) noexcept override {
    return within(context_, Capture::relaxed, [&] { return stamper_.open(out); });
  }
  Result stamp(const Stream& stream, uint64_t tag) noexcept override {
    return within(context_, Capture::relaxed, [&] { return stamper_.stamp(stream.handle, tag); });
  }
  Result read_stamp_clock(StampClock* out) noexcept override {
    return within(context_, Capture::relaxed, [&] { return stamper_.read_clock(out); });
  }

  Result place_anchor(Mark* mark) noexcept override {
    reset(mark);
    return within(context_, Capture::as_caller, [&] {
      return context_.record(of(mark).own_event, anchor_streams_[anchor_moves_]);
    });
  }

  // The old stream stays, since destroying it could wait for what holds it up.
  Result move_anchors() noexcept override {
    const size_t next = anchor_moves_ + 1;
    if (next == std::size(anchor_streams_)) return unsupported;
    GPT_TRY(within(context_, Capture::relaxed, [&] {
      return context_.create_stream(anchor_priorities[next], &anchor_streams_[next]);
    }));
    anchor_moves_ = next;
    return ok;
  }

  Result adopt(Mark* mark, void* event, gpt_edge /*edge*/, bool owned) noexcept override {
    GPT_TRY(within(context_, Capture::relaxed, [&] { return require_measurable(event); }));
    if (event != of(mark).adopted) reset(mark);
    of(mark).adopted = event;
    of(mark).owns_adopted |= owned;
    return ok;
  }

  Result native_event(Mark* mark, void** event) noexcept override {
    GPT_TRY(health());
    *event = of(mark).event();
    return ok;
  }

  Result poll(Mark* mark, uint64_t* /*ticks*/) noexcept override {
    return read([&] { return context_.query(of(mark).event()); });
  }

  Result block(Mark* mark) noexcept override {
    return read([&] { return context_.synchronize(of(mark).event()); });
  }

  Result elapsed(Mark* start, Mark* stop, int64_t* ns) noexcept override {
    float ms = 0;
    GPT_TRY(read([&] { return context_.elapsed(of(start).event(), of(stop).event(), &ms); }));
    *ns = std::llround(static_cast<double>(ms) * 1e6);
    return ok;
  }

  // After an error there is no batch, and each read meets the error for itself.
  void begin_reads() noexcept override {
    Batch& batch = this_threads_batch();
    if (!batch.device && batch.visit.begin(context_, Capture::reading).status == GPT_OK)
      batch.device = this;
    if (batch.device == this) ++batch.depth;
  }

  void end_reads() noexcept override {
    Batch& batch = this_threads_batch();
    if (batch.device != this || --batch.depth > 0) return;
    batch.device = nullptr;
    batch.visit.end(context_);
  }

  Result submit_work(const Stream& stream, int64_t ns, Mark* /*own_start*/,
                     Mark* /*own_end*/) noexcept override {
    return enqueue(stream, [&] { return context_.spin(stream.handle, ns); });
  }

  Result flush_cache(const Stream& stream, uint64_t bytes) noexcept override {
    bytes += Context::unreported_cache_bytes;
    return enqueue(stream, [&] {
      const std::lock_guard guard(scratch_mutex_);
      if (bytes > scratch_bytes_) {
        // Freeing waits for the device, so no write to the old memory is left in a queue.
        if (std::exchange(scratch_bytes_, 0) != 0) context_.free(scratch_);
        GPT_TRY(context_.allocate(bytes, &scratch_));
        scratch_bytes_ = bytes;
      }
      return bytes == 0 ? ok : context_.fill(stream.handle, scratch_, bytes);
    });
  }

  Result drain() noexcept override {
    return within(context_, Capture::relaxed, [&] { return context_.drain(); });
  }

  Result create_gate(const Stream& /*stream*/, Gate** out) noexcept override {
    if (!traits_.can_gate) return unsupported;
    return within(context_, Capture::relaxed, [&] { return gates_.create(context_, out); });
  }
  Result close_gate(const Stream& stream, Gate* gate) noexcept override {
    return enqueue(stream, [&] { return Gates<Context>::close(context_, stream.handle, gate); });
  }
  void open_gate(Gate* gate) noexcept override { Gates<Context>::open(gate); }
  void release_gate(Gate* gate) noexcept override { Gates<Context>::release(gate); }

 private:
  static constexpr uint32_t own = 1;
  // The user named no device, and so means the default stream that the thread launches on.
  static constexpr uint32_t of_thread = 2;
  // A default stream that was passed to one call.
  static constexpr uint32_t of_call = 3;
  // Streams share hardware queues with others of their priority, and most have the middle one.
  static constexpr int anchor_priorities[] = {-1, 1, 0};

  struct EventMark : Mark, QueueWatch::Watched {
    void* adopted = nullptr;
    bool owns_adopted = false;

    [[nodiscard]] void* event() const noexcept { return adopted ? adopted : own_event; }
  };

  struct Batch {
    const EventDevice* device = nullptr;
    uint32_t depth = 0;
    Visit<Context> visit;
  };

  static EventMark& of(Mark* mark) noexcept { return *static_cast<EventMark*>(mark); }

  static Batch& this_threads_batch() noexcept {
    thread_local constinit Batch batch;
    return batch;
  }

  template <class Body>
  Result read(Body body) noexcept {
    return this_threads_batch().device == this ? body() : within(context_, Capture::reading, body);
  }

  template <class Body>
  Result enqueue(const Stream& stream, Body body) noexcept {
    Visit<Context> visit;
    GPT_TRY(visit.begin(context_, Capture::relaxed));
    Result result = require_timeable(stream, visit.callers_context());
    if (result.status == GPT_OK) result = body();
    visit.end(context_);
    return result;
  }

  Result require_timeable(const Stream& stream, typename Context::Saved callers) noexcept {
    if (stream.module_flags == of_call && context_.is_green_sibling(callers)) {
      return {GPT_ERROR_DEVICE_MISMATCH,
              "a green context is current, and its work does not go to the default stream of the "
              "timer's context; make a timer while that context is current"};
    }
    if (stream.module_flags == of_thread && context_.is_another(callers)) {
      return {GPT_ERROR_DEVICE_MISMATCH,
              "the thread has made another device or context current since the timer was made, "
              "so its work goes to another default stream; make the timer after choosing the "
              "device, or on the stream that the work is on"};
    }
    // The vendor's call would succeed, and put our command in the user's graph.
    bool capturing = false;
    GPT_TRY(context_.is_capturing(stream.handle, &capturing));
    if (!capturing) [[likely]]
      return ok;
    return {GPT_ERROR_CAPTURING,
            context_.can_stamp()
                ? "the stream is being captured into a graph, and a point holds only one time; use "
                  "a region, which is measured at every replay, or time the graph's launch"
                : "the stream is being captured into a graph, and captured work has no times; "
                  "time the graph's launch instead"};
  }

  // No call tells an event's flags or context, and a query calls an unrecorded event complete.
  // Measuring refuses all three with one code; against itself, only the context does not matter.
  Result require_measurable(void* event) noexcept {
    float ms = 0;
    const Result from_ours = context_.elapsed(reference_, event, &ms);
    if (from_ours.status >= GPT_OK) return ok;
    if (from_ours.status != GPT_ERROR_INVALID_ARGUMENT) return from_ours;
    if (context_.elapsed(event, event, &ms).status >= GPT_OK) {
      return {GPT_ERROR_DEVICE_MISMATCH,
              "the event belongs to another device or context than the timer; adopt it with a "
              "timer on its own stream"};
    }
    return {GPT_ERROR_NO_PROFILING,
            "the event has timing disabled, has not been recorded on this device, or was only "
            "recorded into a graph; create it without the DisableTiming flag (PyTorch: "
            "enable_timing=True), and record it first, outside any capture"};
  }

  Context context_;
  Traits traits_;
  void* anchor_streams_[std::size(anchor_priorities)] = {};
  size_t anchor_moves_ = 0;
  QueueWatch queue_watch_;
  // A recorded event of this context, to try adopted ones against.
  void* reference_ = nullptr;
  Gates<Context> gates_;
  Stamper<Context> stamper_{context_};

  std::mutex scratch_mutex_;
  uint64_t scratch_ = 0;
  uint64_t scratch_bytes_ = 0;
};

}  // namespace gpt::backend::events
