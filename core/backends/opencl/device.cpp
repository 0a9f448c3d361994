#include "core/backends/opencl/device.hpp"

#include <algorithm>
#include <atomic>
#include <iterator>

#include "core/backends/opencl/filler.hpp"
#include "core/backends/opencl/platforms.hpp"
#include "core/backends/opencl/queues.hpp"

namespace gpt::opencl {
namespace {

using backend::Stream;

enum Method : uint8_t { marker, buffer_fill };
constexpr const char* method_names[] = {"marker", "buffer fill"};

// From cl_khr_command_buffer.
constexpr cl_command_type command_buffer_type = 0x12A8;

// Which of its event's stamps a mark stands for. A command's own two are checked as a pair.
enum class Stamp : uint8_t { reached, queued, own_start, own_end };

struct EventMark : backend::Mark {
  Owned<cl_event> event;
  Stamp stamp = Stamp::reached;
  // Kept for the flush, as an event need not keep its queue alive. Null if it was already done.
  Queue* queue = nullptr;
  std::atomic<bool> flushed{false};
};

EventMark& as_mark(backend::Mark* mark) { return *static_cast<EventMark*>(mark); }
Queue& as_queue(const Stream& stream) { return *static_cast<Queue*>(stream.handle); }
cl_event as_event(backend::Gate* gate) { return reinterpret_cast<cl_event>(gate); }

Stream as_stream(Queue& queue) {
  return {.handle = &queue, .identity = reinterpret_cast<uintptr_t>(queue.get())};
}

Result status_of(cl_event event, cl_int* status) {
  return GPT_CL_QUERY(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, status);
}

class Device final : public backend::Device {
 public:
  Device(Owned<cl_context> context, cl_device_id device, const Description& description,
         int32_t ordinal)
      : context_(std::move(context)),
        queues_(context_.get(), device),
        filler_(context_.get(), description),
        is_gpu_(description.is_gpu),
        submits_late_(description.is_gpu && (description.runtime.starts_with("AMD") ||
                                             description.runtime.starts_with("Intel"))),
        is_pocl_(description.runtime.starts_with("Portable Computing Language")) {
    copy_text(traits_.name, description.name);
    traits_.ordinal = ordinal;
    traits_.hardware = reinterpret_cast<uintptr_t>(device);
    traits_.resolution_ns = static_cast<double>(std::max<size_t>(description.resolution_ns, 1));
    traits_.cache_bytes = description.cache_bytes;
    traits_.tick_ns = 1;
    traits_.distrusted = true;
    traits_.method_count = std::size(method_names);
    traits_.anchoring = backend::Anchoring::during_call;
    traits_.work = backend::Work::self_timed;
    traits_.can_adopt = traits_.can_block = traits_.can_gate = traits_.can_flush_cache = true;
  }

  Result start() noexcept {
    GPT_TRY(GPT_CL_QUERY(clGetContextInfo, context_.get(), CL_CONTEXT_NUM_DEVICES,
                         &devices_in_context_));
    return queues_.create(&own_queue_);
  }

  [[nodiscard]] const backend::Traits& traits() const noexcept override { return traits_; }

  [[nodiscard]] const char* method_name(uint32_t method) const noexcept override {
    return method_names[method];
  }

  Result use_method(uint32_t method) noexcept override {
    method_ = static_cast<Method>(method);
    return method_ == marker ? try_barrier() : ok;
  }

  Result bind_stream(void* native, Stream* out) noexcept override {
    Queue* queue = nullptr;
    GPT_TRY(queues_.bind(static_cast<cl_command_queue>(native), &queue));
    *out = as_stream(*queue);
    return ok;
  }

  Result create_stream(Stream* out) noexcept override {
    Queue* queue = nullptr;
    GPT_TRY(queues_.create(&queue));
    *out = as_stream(*queue);
    return ok;
  }

  void release_stream(const Stream& stream) noexcept override { queues_.release(as_queue(stream)); }

  Result create_mark(backend::Mark** out) noexcept override {
    return backend::contained([&] {
      *out = std::make_unique<EventMark>().release();
      return ok;
    });
  }

  void destroy_mark(backend::Mark* mark) noexcept override {
    reset(mark);
    delete &as_mark(mark);
  }

  void reset(backend::Mark* mark) noexcept override {
    assign(mark, nullptr, Stamp::reached, nullptr);
  }

  Result place(backend::Mark* mark, const Stream& stream) noexcept override {
    Queue& queue = as_queue(stream);
    queue.flushed_bytes.store(0, std::memory_order_relaxed);
    // On an out-of-order queue, later work must not overtake the mark.
    const bool as_barrier = queue.out_of_order && method_ == marker && barriers_have_stamps_;
    cl_event event = nullptr;
    GPT_TRY(as_barrier          ? queue.barrier(&event)
            : method_ == marker ? queue.marker(&event)
                                : filler_.touch(queue, &event));
    assign(mark, Owned<cl_event>(event), Stamp::reached, &queue);
    return queue.out_of_order && !as_barrier ? queue.barrier(nullptr) : ok;
  }

  // The QUEUED stamp is taken inside the call, however busy the device is. It takes a real
  // command: Intel's CPU runtime leaves that stamp of a marker at zero.
  Result place_anchor(backend::Mark* mark) noexcept override {
    cl_event event = nullptr;
    GPT_TRY(filler_.touch(*own_queue_, &event));
    assign(mark, Owned<cl_event>(event), Stamp::queued, own_queue_);
    return ok;
  }

  backend::Anchoring anchoring_of(backend::Mark* mark) noexcept override {
    return as_mark(mark).stamp == Stamp::queued ? backend::Anchoring::during_call
                                                : backend::Anchoring::until_completion;
  }

  Result adopt(backend::Mark* mark, void* native, gpt_edge edge, bool owned) noexcept override {
    auto* const event = static_cast<cl_event>(native);
    GPT_TRY(require_timed_command(event, edge));
    Queue* queue = nullptr;
    GPT_TRY(bind_queue_of(event, &queue));
    const Result retained = owned ? ok : GPT_CL(clRetainEvent, event);
    if (retained.status == GPT_OK) {
      assign(mark, Owned<cl_event>(event),
             edge == GPT_EDGE_START ? Stamp::own_start : Stamp::own_end, queue);
    }
    if (queue) queues_.release(*queue);
    return retained;
  }

  Result native_event(backend::Mark* mark, void** event) noexcept override {
    *event = as_mark(mark).event.get();
    return ok;
  }

  Result poll(backend::Mark* native, uint64_t* ticks) noexcept override {
    EventMark& mark = as_mark(native);
    cl_int status = CL_QUEUED;
    GPT_TRY(status_of(mark.event.get(), &status));
    if (status == CL_COMPLETE) return read_stamp(mark, ticks);
    if (status < 0) {
      return error(GPT_ERROR_WORK_FAILED,
                   "a command at or before the point failed (status %d), so there is no time; find "
                   "it by its event's status, and record the point again",
                   status);
    }
    // Nothing need start before a flush. One at each record would split the driver's batches.
    if (mark.queue && !mark.flushed.load(std::memory_order_relaxed)) {
      GPT_TRY(GPT_CL(clFlush, mark.queue->get()));
      mark.flushed.store(true, std::memory_order_relaxed);
    }
    return backend::not_ready;
  }

  Result block(backend::Mark* mark) noexcept override {
    cl_event event = as_mark(mark).event.get();
    const cl_int code = api.clWaitForEvents(1, &event);
    // The poll that follows reports a failed command.
    return code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ? ok
                                                                : checked("clWaitForEvents", code);
  }

  Result submit_work(const Stream& stream, int64_t ns, backend::Mark* own_start,
                     backend::Mark* own_end) noexcept override {
    Queue& queue = as_queue(stream);
    Owned<cl_event> first;
    Owned<cl_event> last;
    GPT_TRY(filler_.work(queue, ns, first, last));
    if (own_start) assign(own_start, std::move(first), Stamp::own_start, &queue);
    if (own_end) assign(own_end, std::move(last), Stamp::own_end, &queue);
    return ok;
  }

  Result flush_cache(const Stream& stream, uint64_t bytes) noexcept override {
    if (is_gpu_) as_queue(stream).flushed_bytes = bytes;
    return filler_.flush_cache(as_queue(stream), bytes);
  }

  Result create_gate(const Stream& /*stream*/, backend::Gate** out) noexcept override {
    Owned<cl_event> gate;
    GPT_TRY(GPT_CL_CREATE(gate, clCreateUserEvent, context_.get()));
    *out = reinterpret_cast<backend::Gate*>(gate.release());
    return ok;
  }

  // AMD's and Intel's drivers keep what is behind a user event on the host, and submit it command
  // by command once that is set. A flush that came just before the gate is therefore repeated
  // behind it, and keeps the GPU busy meanwhile. Any other long command would spoil a warm cache,
  // so without a flush their gate is refused, and the bench says that its samples were not gated.
  Result close_gate(const Stream& stream, backend::Gate* gate) noexcept override {
    cl_event event = as_event(gate);
    Queue& queue = as_queue(stream);
    const uint64_t bytes = queue.flushed_bytes.exchange(0);
    if (bytes == 0 && submits_late_) return backend::unsupported;
    GPT_TRY(GPT_CL(clEnqueueBarrierWithWaitList, queue.get(), 1, &event, nullptr));
    return bytes == 0 ? ok : filler_.flush_cache(queue, bytes);
  }

  void open_gate(backend::Gate* gate) noexcept override {
    api.clSetUserEventStatus(as_event(gate), CL_COMPLETE);
  }

  void release_gate(backend::Gate* gate) noexcept override { api.clReleaseEvent(as_event(gate)); }

 private:
  void assign(backend::Mark* native, Owned<cl_event> event, Stamp stamp, Queue* queue) noexcept {
    EventMark& mark = as_mark(native);
    mark.event = std::move(event);
    mark.stamp = stamp;
    mark.flushed.store(false, std::memory_order_relaxed);
    if (mark.queue == queue) return;
    if (queue) Queues::share(*queue);
    if (mark.queue) queues_.release(*mark.queue);
    mark.queue = queue;
  }

  // The probe judges markers. Some drivers stamp those, and give barriers zero.
  Result try_barrier() noexcept {
    cl_event event = nullptr;
    GPT_TRY(own_queue_->barrier(&event));
    const Owned<cl_event> owner(event);
    GPT_TRY(GPT_CL(clWaitForEvents, 1, &event));
    cl_ulong end = 0;
    const Result read =
        GPT_CL_QUERY(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, &end);
    barriers_have_stamps_ = read.status == GPT_OK && end != 0;
    return ok;
  }

  static Result read_mark(cl_event event, cl_profiling_info which, uint64_t* ticks) noexcept {
    const cl_int code = api.clGetEventProfilingInfo(event, which, sizeof *ticks, ticks, nullptr);
    if (code != CL_PROFILING_INFO_NOT_AVAILABLE) return checked("clGetEventProfilingInfo", code);
    // The queue is known to profile, so this is the driver's fault, and the probe tries on.
    return error(GPT_ERROR_BAD_TIMESTAMP,
                 "the driver has no timestamp for a finished mark; discard this measurement, and "
                 "update the driver if it happens again");
  }

  // AMD takes QUEUED from a clock that stops while the machine sleeps, and END from one that does
  // not. An anchor whose two stamps are far apart therefore stands for its END. One thread reads
  // it.
  static Result read_anchor(EventMark& mark, uint64_t* ticks) noexcept {
    constexpr uint64_t longest_delay_ns = 500'000'000;
    uint64_t queued = 0;
    GPT_TRY(read_mark(mark.event.get(), CL_PROFILING_COMMAND_QUEUED, &queued));
    GPT_TRY(read_mark(mark.event.get(), CL_PROFILING_COMMAND_END, ticks));
    if (*ticks - queued <= longest_delay_ns) {
      *ticks = queued;
    } else {
      mark.stamp = Stamp::reached;
    }
    return ok;
  }

  static Result read_stamp(EventMark& mark, uint64_t* ticks) noexcept {
    if (mark.stamp == Stamp::queued) return read_anchor(mark, ticks);
    if (mark.stamp == Stamp::reached)
      return read_mark(mark.event.get(), CL_PROFILING_COMMAND_END, ticks);
    Span span;
    GPT_TRY(read_span(mark.event.get(), &span));
    *ticks = mark.stamp == Stamp::own_start ? span.start : span.end;
    return ok;
  }

  Result require_timed_command(cl_event event, gpt_edge edge) const noexcept {
    cl_context context = nullptr;
    cl_command_type type = 0;
    GPT_TRY(GPT_CL_QUERY(clGetEventInfo, event, CL_EVENT_CONTEXT, &context));
    if (context != context_.get()) {
      return error(GPT_ERROR_DEVICE_MISMATCH,
                   "the event is of another OpenCL context than the timer; adopt it with a timer "
                   "on the event's own queue");
    }
    GPT_TRY(GPT_CL_QUERY(clGetEventInfo, event, CL_EVENT_COMMAND_TYPE, &type));
    if (type == CL_COMMAND_USER) {
      return error(GPT_ERROR_NO_PROFILING,
                   "a user event has no timestamps; adopt the event of an enqueued command");
    }
    if (type == command_buffer_type && edge == GPT_EDGE_START && is_pocl_) {
      return error(GPT_ERROR_UNRELIABLE_DEVICE,
                   "PoCL stamps a command buffer as starting when it ends; record a point before "
                   "you enqueue it instead");
    }
    if (method_ != marker && (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER)) {
      return error(GPT_ERROR_UNRELIABLE_DEVICE,
                   "the driver of %s stamps markers falsely; record the point instead, or adopt "
                   "the event of a kernel or a copy",
                   traits_.name);
    }
    return ok;
  }

  // Gives null for a finished command. Its queue may be gone, so that is left alone if it can be.
  Result bind_queue_of(cl_event event, Queue** out) noexcept {
    cl_command_queue queue = nullptr;
    cl_int status = CL_QUEUED;
    GPT_TRY(GPT_CL_QUERY(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE, &queue));
    GPT_TRY(status_of(event, &status));
    if (status > CL_COMPLETE) return queues_.bind(queue, out);
    if (devices_in_context_ > 1) GPT_TRY(queues_.require_own(queue));
    if (status < CL_COMPLETE) return ok;
    cl_ulong end = 0;
    return GPT_CL_QUERY(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, &end);
  }

  const Owned<cl_context> context_;
  Queues queues_;
  Filler filler_;
  const bool is_gpu_;
  const bool submits_late_;
  const bool is_pocl_;
  backend::Traits traits_;
  cl_uint devices_in_context_ = 1;
  Queue* own_queue_ = nullptr;
  // Only the probe changes these, before any timer exists.
  Method method_ = marker;
  bool barriers_have_stamps_ = false;
};

}  // namespace

Result open_device(Owned<cl_context> context, cl_device_id device, int32_t ordinal,
                   backend::Device** out) {
  Description description;
  GPT_TRY(describe(device, &description));
  auto opened = std::make_unique<Device>(std::move(context), device, description, ordinal);
  GPT_TRY(opened->start());
  *out = opened.release();
  return ok;
}

}  // namespace gpt::opencl
