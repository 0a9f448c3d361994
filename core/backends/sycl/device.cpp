#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "core/backends/sycl/gates.hpp"
#include "core/backends/sycl/runtime.hpp"
#include "core/backends/sycl/scratch.hpp"

namespace gpt::backend::dpcpp {
namespace {

namespace experimental = sycl::ext::oneapi::experimental;

enum Method : uint8_t { tag, barrier, small_memset };
constexpr const char* method_names[] = {"profiling tag", "barrier", "memset"};

// Which of its event's stamps a mark stands for. A command's own two are checked as a pair.
enum class Stamp : uint8_t { reached, own_start, own_end };

// Both are optional because SYCL's default constructors allocate.
struct EventMark : Mark {
  std::optional<sycl::event> event;
  // For the flush. An adopted event does not tell its queue.
  std::optional<sycl::queue> queue;
  Stamp stamp = Stamp::reached;
};

struct BoundQueue {
  sycl::queue queue;
  std::once_flag scratch_made;
  std::optional<Scratch> work_memory;

  // Made on first use, since most bindings last for one record.
  Scratch& scratch() {
    std::call_once(scratch_made, [&] { work_memory.emplace(queue); });
    return *work_memory;
  }
};

// An adopted event does not tell its queue, which is most likely a timer's.
class TimerQueues {
 public:
  void add(const sycl::queue& queue) {
    const std::lock_guard guard(mutex_);
    ++timers_on_[queue];
  }

  void remove(const sycl::queue& queue) noexcept {
    const std::lock_guard guard(mutex_);
    const auto found = timers_on_.find(queue);
    if (--found->second == 0) timers_on_.erase(found);
  }

  void flush_all() {
    const std::lock_guard guard(mutex_);
    for (const auto& [queue, timers] : timers_on_) flush(queue);
  }

 private:
  std::mutex mutex_;
  std::unordered_map<sycl::queue, size_t> timers_on_;
};

EventMark& own(Mark* mark) noexcept { return *static_cast<EventMark*>(mark); }
BoundQueue& bound(const Stream& stream) noexcept {
  return *static_cast<BoundQueue*>(stream.handle);
}

Stream as_stream(const sycl::queue& queue) {
  return {.handle = new BoundQueue{queue, {}, {}}, .identity = std::hash<sycl::queue>()(queue)};
}

Result require_not_recording(const sycl::queue& queue) {
  if (queue.ext_oneapi_get_state() != experimental::queue_state::recording) return ok;
  return {GPT_ERROR_CAPTURING,
          "the queue is recording a graph, where a mark takes no time; record points around the "
          "graph's submission instead"};
}

// The event must be complete, or this waits.
Result read_stamp(const sycl::event& event, Stamp stamp, uint64_t* ticks) {
  try {
    *ticks = event.get_profiling_info<sycl::info::event_profiling::command_end>();
  } catch (const sycl::exception& failure) {
    if (failure.code() != sycl::errc::invalid) throw;
    return error(GPT_ERROR_NO_PROFILING,
                 "the event has no timestamps (%s); adopt the event of a command on a queue with "
                 "sycl::property::queue::enable_profiling",
                 failure.what());
  }
  if (stamp == Stamp::reached) return ok;
  const uint64_t start = event.get_profiling_info<sycl::info::event_profiling::command_start>();
  if (start > *ticks) {
    return {GPT_ERROR_BAD_TIMESTAMP,
            "the driver reports a command that ends before it starts; discard this measurement"};
  }
  if (stamp == Stamp::own_start) *ticks = start;
  return ok;
}

class SyclDevice final : public Device {
 public:
  SyclDevice(const sycl::context& context, const sycl::device& device, int32_t ordinal)
      : context_(context), device_(device), anchor_queue_(private_queue(context, device)) {
    namespace info = sycl::info::device;
    copy_text(traits_.name, device.get_info<info::name>());
    traits_.ordinal = ordinal;
    traits_.hardware = std::hash<sycl::device>()(device);
    traits_.resolution_ns = static_cast<double>(
        std::max<size_t>(device.get_info<info::profiling_timer_resolution>(), 1));
    traits_.cache_bytes =
        believable_cache_bytes(device.get_info<info::global_mem_cache_size>(), !device.is_cpu());
    traits_.tick_ns = 1;
    const sycl::backend driver = device.get_backend();
    traits_.stamps_were_floats =
        driver == sycl::backend::ext_oneapi_cuda || driver == sycl::backend::ext_oneapi_hip;
    // Many of Intel's GPUs stamp kernels with 32 bits. SYCL tells neither that nor the exact tick.
    if (driver == sycl::backend::ext_oneapi_level_zero)
      traits_.shortest_turn_ns = 0x1p32 * traits_.resolution_ns;
    traits_.distrusted = true;
    traits_.method_count = std::size(method_names);
    // Not command_submit, which DPC++ estimates from an earlier pairing of the two clocks.
    traits_.anchoring = Anchoring::until_completion;
    traits_.work = Work::self_timed;
    traits_.can_adopt = traits_.can_block = traits_.can_gate = traits_.can_flush_cache = true;
  }

  [[nodiscard]] const Traits& traits() const noexcept override { return traits_; }
  [[nodiscard]] const char* method_name(uint32_t method) const noexcept override {
    return method_names[method];
  }

  Result use_method(uint32_t method) noexcept override {
    method_ = static_cast<Method>(method);
    return guarded([&] {
      if (method != tag || device_.has(sycl::aspect::ext_oneapi_queue_profiling_tag)) return ok;
      return Result{GPT_ERROR_UNSUPPORTED, "the device has none"};
    });
  }

  Result bind_stream(void* native, Stream* out) noexcept override {
    if (!native) return {GPT_ERROR_INVALID_ARGUMENT, "the queue is null; pass a sycl::queue*"};
    return guarded([&] {
      const sycl::queue& queue = *static_cast<const sycl::queue*>(native);
      if (queue.get_context() != context_ || queue.get_device() != device_) {
        return Result{GPT_ERROR_DEVICE_MISMATCH,
                      "the queue is of another SYCL context or device than the timer; make a "
                      "timer on that queue"};
      }
      GPT_TRY(require_profiling(queue));
      *out = as_stream(queue);
      return ok;
    });
  }

  Result bind_default_stream(const Target& target, Stream* out) noexcept override {
    GPT_TRY(bind_stream(target.stream, out));
    const Result added = contained([&] {
      timer_queues_.add(bound(*out).queue);
      out->module_flags = of_timer;
      return ok;
    });
    if (added.status != GPT_OK) release_stream(*out);
    return added;
  }

  Result create_stream(Stream* out) noexcept override {
    return guarded([&] {
      *out = as_stream(private_queue(context_, device_));
      return ok;
    });
  }

  void release_stream(const Stream& stream) noexcept override {
    if (stream.module_flags == of_timer) timer_queues_.remove(bound(stream).queue);
    delete &bound(stream);
  }

  Result create_mark(Mark** out) noexcept override {
    return contained([&] {
      *out = std::make_unique<EventMark>().release();
      return ok;
    });
  }
  void destroy_mark(Mark* mark) noexcept override { delete &own(mark); }
  void reset(Mark* mark) noexcept override { own(mark) = {}; }

  Result place(Mark* mark, const Stream& stream) noexcept override {
    return submit_mark(own(mark), bound(stream).queue);
  }
  Result place_anchor(Mark* mark) noexcept override {
    return submit_mark(own(mark), anchor_queue_);
  }

  Result adopt(Mark* mark, void* native, gpt_edge edge, bool owned) noexcept override {
    return guarded([&] {
      auto* const event = static_cast<sycl::event*>(native);
      const Stamp stamp = edge == GPT_EDGE_START ? Stamp::own_start : Stamp::own_end;
      // Only a reading shows whether there are stamps, so a pending event is refused later.
      if (uint64_t ticks = 0; is_complete(*event)) GPT_TRY(read_stamp(*event, stamp, &ticks));
      own(mark) = {{}, *event, {}, stamp};
      if (owned) delete event;
      return ok;
    });
  }

  Result native_event(Mark* mark, void** event) noexcept override {
    *event = &*own(mark).event;
    return ok;
  }

  Result poll(Mark* native, uint64_t* ticks) noexcept override {
    return guarded([&] {
      EventMark& mark = own(native);
      if (is_complete(*mark.event)) return read_stamp(*mark.event, mark.stamp, ticks);
      // Each time: a command behind a host task reaches the driver only when that has run.
      if (mark.queue) {
        flush(*mark.queue);
      } else {
        timer_queues_.flush_all();
      }
      return not_ready;
    });
  }

  // Behind a host task, event::wait holds a lock that stops every thread's submissions. So it is
  // only for an adopted event, whose queue may be none that poll can flush.
  Result block(Mark* mark) noexcept override {
    return guarded([&] {
      if (!own(mark).queue) own(mark).event->wait();
      return ok;
    });
  }

  Result submit_work(const Stream& stream, int64_t ns, Mark* own_start,
                     Mark* own_end) noexcept override {
    return guarded([&] {
      // A guess at the memory's speed is enough, since the commands time themselves.
      const size_t bytes_per_ns = device_.is_cpu() ? 25 : 400;
      const size_t capacity = size_t{device_.is_cpu() ? 16U : 64U} << 20;
      const size_t total = std::max<size_t>(ns, 1) * bytes_per_ns;
      const size_t fills = (total + capacity - 1) / capacity;
      BoundQueue& target = bound(stream);
      for (size_t done = 0; done < fills; ++done) {
        const sycl::event event = target.scratch().fill(target.queue, capacity, total / fills);
        if (own_start && done == 0) own(own_start) = {{}, event, target.queue, Stamp::own_start};
        if (own_end) own(own_end) = {{}, event, target.queue, Stamp::own_end};
      }
      return ok;
    });
  }

  Result flush_cache(const Stream& stream, uint64_t bytes) noexcept override {
    return guarded([&] {
      BoundQueue& target = bound(stream);
      GPT_TRY(require_not_recording(target.queue));
      const size_t size =
          std::min(bytes, device_.get_info<sycl::info::device::max_mem_alloc_size>());
      target.scratch().fill(target.queue, size, size);
      return ok;
    });
  }

  Result create_gate(const Stream& stream, Gate** out) noexcept override {
    return guarded([&] { return create_gate_for(bound(stream).queue, out); });
  }
  Result close_gate(const Stream& stream, Gate* gate) noexcept override {
    return guarded([&] {
      sycl::queue& queue = bound(stream).queue;
      GPT_TRY(require_not_recording(queue));
      static_cast<QueueGate*>(gate)->close(queue);
      return ok;
    });
  }
  void open_gate(Gate* gate) noexcept override { static_cast<QueueGate*>(gate)->open(); }
  void release_gate(Gate* gate) noexcept override { delete static_cast<QueueGate*>(gate); }

 private:
  static constexpr uint32_t of_timer = 1;

  Result submit_mark(EventMark& mark, sycl::queue& queue) noexcept {
    return guarded([&] {
      GPT_TRY(require_not_recording(queue));
      // On an out-of-order queue a tag is a barrier too.
      mark.event = method_ == tag       ? experimental::submit_profiling_tag(queue)
                   : method_ == barrier ? queue.ext_oneapi_submit_barrier()
                                        : mark_memory_.fill(queue, sizeof(int), sizeof(int));
      if (method_ == small_memset && !queue.is_in_order()) queue.ext_oneapi_submit_barrier();
      mark.stamp = Stamp::reached;
      if (mark.queue != queue) mark.queue = queue;
      return ok;
    });
  }

  const sycl::context context_;
  const sycl::device device_;
  sycl::queue anchor_queue_;
  Scratch mark_memory_{anchor_queue_};
  TimerQueues timer_queues_;
  Traits traits_;
  // Only the probe changes it, before any timer exists.
  Method method_ = barrier;
};

}  // namespace

Device* open_device(const sycl::context& context, const sycl::device& device, int32_t ordinal) {
  return new SyclDevice(context, device, ordinal);
}

}  // namespace gpt::backend::dpcpp
