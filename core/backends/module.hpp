// The interface between core and a backend module.
//
// A module is mechanism only: it makes, places and reads marks. Pooling, waiting, probing, clock
// alignment and statistics are core's. The interface is private. A module may be built by another
// compiler than the library, so the two must agree on the layout of C++ virtual tables, and no
// exception or type of the standard library crosses it.
#pragma once

#include <cstdint>

#include "gputimer.h"

namespace gpt::backend {

// Raise this with every change to this file: the loader refuses any other number.
inline constexpr uint32_t interface_version = 6;

// An error's message belongs to the module and lasts until the thread's next call into it.
struct [[nodiscard]] Result {
  gpt_status status = GPT_OK;
  const char* message = "";
};

inline constexpr Result ok{};
inline constexpr Result not_ready{GPT_NOT_READY, ""};
inline constexpr Result unsupported{GPT_ERROR_UNSUPPORTED, "this backend cannot do that"};

// Modules derive their own state from these two.
struct Mark {};
struct Gate {};

// A stream that the module has checked and, where the runtime allows, keeps alive.
struct Stream {
  void* handle = nullptr;
  // Equal for two bindings of the same stream; traces give each identity its own track.
  uint64_t identity = 0;
  uint32_t module_flags = 0;
  // The handle means a different stream on each thread.
  bool per_thread = false;
};

// The arguments of gpt_timer_create. `ordinal` is -1 if the name has none.
struct Target {
  int32_t ordinal = -1;
  void* stream = nullptr;
  // With no stream: core will call create_stream. Where only a stream names a device, the module
  // takes that entry of its own list (-1: the best, a GPU first), and makes a context on it.
  bool own_stream = false;
};

// How a mark from place_anchor relates to the host clock.
enum class Anchoring : uint8_t {
  none,
  during_call,       // its time lies within the call, however late it becomes readable
  until_completion,  // its time lies between the call and the first poll that finds it done
};

// What is known of the length of the work from submit_work.
enum class Work : uint8_t {
  none,
  self_timed,  // roughly as asked; the command's own event has the truth
  exact,       // as long as asked
};

// Where a device logs the stamps that it passes in graphs and reusable command buffers. Each has a
// counter, of which site `s` has 2s for its begin and 2s + 1 for its end. A stamp takes the next
// number of its counter and the next place in the ring, and writes three words there: the clock,
// its tag, and that number. A word is its 48-bit value between two copies of the ring's 8-bit lap,
// counted from 1, so that each half shows by itself whether it is new. Counts wrap at 32 bits.
struct StampRing {
  static constexpr uint32_t place_bits = 18;
  static constexpr uint32_t places = 1U << place_bits;
  static constexpr uint32_t counter_bits = 18;
  static constexpr uint32_t counters = 1U << counter_bits;
  static constexpr uint32_t value_bits = 48;

  // No stamp has counter 0: it counts the places that have been taken.
  uint64_t counts[counters];
  uint64_t words[places][3];
};

struct StampClock {
  uint64_t ticks = 0;
  double step_ns = 0;
};

struct Traits {
  char name[128] = "";
  int32_t ordinal = -1;
  // With no ordinal: equal for all contexts on one piece of hardware, and for no others.
  uint64_t hardware = 0;
  double resolution_ns = 0;
  // That figure is only the vendor's word for all its devices. Core then tries the clock on
  // anchors, raises the figure to the step that it finds, and refuses a clock that lies.
  bool resolution_is_nominal = false;
  uint64_t cache_bytes = 0;

  // Nanoseconds per tick of the stamps that poll gives. Zero means that the runtime has no
  // stamps, and measures pairs through elapsed instead.
  double tick_ns = 0;
  uint32_t valid_bits = 64;
  // Where the counter may be narrower than the runtime tells: the soonest that it wraps. 0: never.
  double shortest_turn_ns = 0;
  // Each stamp has passed through float milliseconds, so its step grows with its value.
  bool stamps_were_floats = false;

  // Some drivers of this runtime report false stamps. Core then probes the device, which needs
  // private streams and self-timed work, and checks each interval against the host clock.
  bool distrusted = false;
  // The ways to place a mark, cheapest first. The probe takes the first that passes.
  uint32_t method_count = 1;

  Anchoring anchoring = Anchoring::none;
  Work work = Work::none;
  // How much longer than asked exact work may hold the stream, if it is not a kernel.
  int64_t work_slack_ns = 0;
  bool can_adopt = false;
  bool can_block = false;
  bool can_gate = false;
  bool can_flush_cache = false;
  bool can_drain = false;

  // Where a mark may never be submitted, a wait without a limit fails after this long. 0: never.
  int64_t longest_wait_ns = 0;

  // Marks lie in the application's command buffers, which run in any order or never. The context
  // is borrowed too, and may be destroyed as soon as its last timer is.
  bool marks_in_command_buffers = false;
  // The driver waits for all its work in every poll, so regions poll only when they must.
  bool polls_wait = false;

  [[nodiscard]] bool has_command_buffers() const noexcept { return marks_in_command_buffers; }
};

// One device context. Any thread may call any method, at the same time as other threads; each
// method makes the right context current and puts the caller's back. A mark is not shared while
// it is placed, adopted, reset or destroyed, but several threads may read it at once.
// Core calls nothing, not even the destructor, in a forked child or once the process is exiting.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] virtual const Traits& traits() const noexcept = 0;
  [[nodiscard]] virtual const char* method_name(uint32_t method) const noexcept = 0;
  virtual Result use_method(uint32_t /*method*/) noexcept { return ok; }
  // Asked before a new timer shares this device. After an error, core opens it afresh.
  virtual Result health() noexcept { return ok; }

  // Checks and retains a stream as given to a C call ending in _on. It runs for every such call.
  virtual Result bind_stream(void* native, Stream* out) noexcept = 0;
  // The same for the arguments of gpt_timer_create.
  virtual Result bind_default_stream(const Target& target, Stream* out) noexcept {
    return bind_stream(target.stream, out);
  }
  // A new in-order stream that does not synchronize with the application's.
  virtual Result create_stream(Stream* /*out*/) noexcept { return unsupported; }
  // Ends any of the three above, without waiting for the stream's work.
  virtual void release_stream(const Stream& stream) noexcept = 0;
  // The pending marks of this command buffer, or of all if it is null, will never be reached.
  virtual Result discard(void* /*native*/) noexcept { return unsupported; }

  // Between these two, a command buffer is being captured.
  virtual Result begin_reusable(void* /*native*/, uint32_t /*regions*/) noexcept {
    return unsupported;
  }
  virtual Result end_reusable(void* /*native*/) noexcept { return unsupported; }

  // What the stream is being captured into: a number that no other capture has. It is 0 if there
  // is none, or if stamps cannot go there.
  virtual uint64_t capture_of(const Stream& /*stream*/) noexcept { return 0; }
  // Makes the ring on first use, which may wait for the device. Later it only checks that the
  // memory is still there.
  virtual Result open_ring(StampRing** /*out*/) noexcept { return unsupported; }
  // Queues a stamp, or captures one. The low bits of its tag are its counter.
  virtual Result stamp(const Stream& /*stream*/, uint64_t /*tag*/) noexcept { return unsupported; }
  // A reading that is taken during the call, or not_ready if the device is too busy for that. The
  // ticks of stamps are as those of poll, or nanoseconds where poll gives none.
  virtual Result read_stamp_clock(StampClock* /*out*/) noexcept { return unsupported; }

  virtual Result create_mark(Mark** out) noexcept = 0;
  virtual void destroy_mark(Mark* mark) noexcept = 0;
  // Lets go of what the mark refers to, which may still be pending, and keeps what is reusable.
  virtual void reset(Mark* mark) noexcept = 0;
  // These four replace whatever the mark held. None waits, unless the runtime's queue is full.
  virtual Result place(Mark* mark, const Stream& stream) noexcept = 0;
  // For a mark that the program can do without: GPT_ERROR_LIMIT if such marks crowd the queue.
  virtual Result place_if_room(Mark* mark, const Stream& stream) noexcept {
    return place(mark, stream);
  }
  virtual Result place_anchor(Mark* /*mark*/) noexcept { return unsupported; }
  virtual Result adopt(Mark* /*mark*/, void* /*event*/, gpt_edge /*edge*/,
                       bool /*owned*/) noexcept {
    return unsupported;
  }
  virtual Result native_event(Mark* /*mark*/, void** /*event*/) noexcept { return unsupported; }

  // Anchors are stuck behind the application's work: places later ones on another stream. It is
  // never called at the same time as place_anchor.
  virtual Result move_anchors() noexcept { return unsupported; }
  // For an anchor that is done, where it may fall short of the device's traits.
  virtual Anchoring anchoring_of(Mark* /*mark*/) noexcept { return traits().anchoring; }

  // Gives ok with the stamp, or not_ready. It never waits, never breaks a graph capture, and sees
  // to it that a pending mark will be reached without any further call, unless it is an adopted
  // event whose queue the runtime does not tell.
  virtual Result poll(Mark* mark, uint64_t* ticks) noexcept = 0;
  // For a mark that was done: ok if its command buffer has run again since the last call, not_ready
  // if it still may, and an error once it cannot.
  virtual Result poll_rerun(Mark* /*mark*/) noexcept { return unsupported; }
  // Returns once poll would not say not_ready, or at once to have core poll for this mark.
  virtual Result block(Mark* /*mark*/) noexcept { return unsupported; }
  // Where tick_ns is zero. `stop` is done; not_ready means that `start` is not.
  virtual Result elapsed(Mark* /*start*/, Mark* /*stop*/, int64_t* /*ns*/) noexcept {
    return unsupported;
  }
  // A hint that only poll and elapsed follow on this thread until end_reads, so that contexts and
  // capture modes need switching once. Pairs may nest.
  virtual void begin_reads() noexcept {}
  virtual void end_reads() noexcept {}

  // Queues work that keeps the device busy for `ns`. For self-timed work, `own_start` and
  // `own_end` take the edges of its own events; otherwise they are null.
  virtual Result submit_work(const Stream& /*stream*/, int64_t /*ns*/, Mark* /*own_start*/,
                             Mark* /*own_end*/) noexcept {
    return unsupported;
  }
  // Queues a write of `bytes` of scratch memory. Only the first call with a size may allocate.
  virtual Result flush_cache(const Stream& /*stream*/, uint64_t /*bytes*/) noexcept {
    return unsupported;
  }

  // Waits for all that is queued on any stream of the context, so no gate may be closed. The
  // vendors forbid it while a stream is being captured, and may invalidate that capture.
  virtual Result drain() noexcept { return unsupported; }

  // Makes a gate for this stream, and queues nothing. It must be opened before it is released.
  virtual Result create_gate(const Stream& /*stream*/, Gate** /*out*/) noexcept {
    return unsupported;
  }
  // Holds back whatever is queued on the stream from now on, until the gate opens. A driver that
  // is set to finish every command in its call does not return before that.
  virtual Result close_gate(const Stream& /*stream*/, Gate* /*gate*/) noexcept {
    return unsupported;
  }
  // Called once per gate, maybe by a watchdog while the owner is stuck inside the driver, and so
  // even before or during close_gate.
  virtual void open_gate(Gate* /*gate*/) noexcept {}
  // The gate is open, but the device may not have passed it yet.
  virtual void release_gate(Gate* /*gate*/) noexcept {}
};

// Equal keys name the same device context.
struct DeviceKey {
  uint64_t parts[3] = {};
  bool operator==(const DeviceKey&) const = default;
};

class DeviceSink {
 public:
  // Core fills in `size`, `backend` and, if it is empty, `device`.
  virtual void add(const gpt_device_info& info) noexcept = 0;

 protected:
  ~DeviceSink() = default;
};

// A vendor's runtime. It lives as long as the process, and starts no driver before it is asked.
class Backend {
 public:
  // With no device to add, it gives an error that says why and what to install.
  virtual Result list_devices(DeviceSink& sink) noexcept = 0;
  // Runs for every new timer, so it is cheap.
  virtual Result identify(const Target& target, DeviceKey* key) noexcept = 0;
  virtual Result open(const Target& target, Device** out) noexcept = 0;
  // How many devices may stay open with no timer on them, to make the next timer cheap.
  [[nodiscard]] virtual uint32_t idle_device_limit() const noexcept = 0;

 protected:
  ~Backend() = default;
};

// What a module's one export returns. The first two fields keep their place in every version.
struct Module {
  uint32_t interface_version;
  int32_t library_version;
  Backend* (*backend)() noexcept;
};

inline constexpr const char* module_entry_name = "gpt_module";

}  // namespace gpt::backend
