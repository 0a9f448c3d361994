// The simulated GPUs that both vendors' libraries are fronts for.
//
// No thread plays the device. A command gets its times when it is queued, or behind a gate when
// some call first finds the gate open, and it is complete once the clock has passed them.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <set>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "tests/simulators/ptx.hpp"

namespace sim {

// The vendors agree on these numbers.
enum Code : int {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  not_initialized = 3,
  deinitialized = 4,
  no_device = 100,
  invalid_device = 101,
  invalid_context = 201,
  invalid_ptx = 218,
  invalid_handle = 400,
  not_found = 500,
  not_ready = 600,
  illegal_address = 700,
  context_destroyed = 709,
  capture_unsupported = 900,
  capture_invalidated = 901,
  capture_implicit = 906,
  captured_event = 907,
};

// Thrown to end a vendor call with an error.
struct Refusal {
  int code;
};

inline void require(bool condition, int code) {
  if (!condition) throw Refusal{code};
}

// Each front defines this.
struct Vendor {
  const char* backend;
  const char* device_name;
  const char* default_version;
  bool has_contexts;
};
extern const Vendor vendor;

inline constexpr int64_t never = INT64_MAX;
inline constexpr uintptr_t legacy_handle = 1;
inline constexpr uintptr_t per_thread_handle = 2;
enum CaptureMode : int { global_mode = 0, thread_local_mode = 1, relaxed_mode = 2 };

struct Context;
struct Graph;

// Objects are never freed, so that a use after their end is seen for what it is.
struct Object {
  Context* context = nullptr;
  uint64_t context_id = 0;
  bool destroyed = false;
  bool made_by_vendor_call = false;

  [[nodiscard]] bool alive() const;
};

struct Stream : Object {
  bool blocking = false;
  bool legacy = false;
  // When its last scheduled command ends, and how many it has behind a gate.
  int64_t free_at_ns = 0;
  int64_t unscheduled = 0;
  // The launch queue: ends of scheduled kernels, and the number of others.
  std::deque<int64_t> kernel_ends_ns;
  int64_t unscheduled_kernels = 0;
  int64_t next_stamp_shift_ns = 0;

  bool capturing = false;
  bool capture_ruined = false;
  int capture_mode = global_mode;
  int captured_commands = 0;
  // Of its latest capture, and its own number among the streams of that.
  Graph* graph = nullptr;
  size_t lane = 0;
  std::thread::id capturer;
};

struct Event : Object {
  bool timing = true;
  uint64_t records = 0;
  bool captured = false;
  Stream* last_stream = nullptr;
  int64_t reached_ns = 0;
  int64_t stamp_ns = 0;
};

struct Allocation : Object {
  uint64_t bytes = 0;
  uint64_t id = 0;
  bool mapped = false;
  bool pinned = false;
  uint64_t pages = 0;
};

struct Module;
struct Function {
  const Module* module;
  ptx::Kernel kernel;
};

struct Module : Object {
  std::map<std::string, Function> functions;
};

struct Command {
  Stream* stream = nullptr;
  int64_t queued_ns = 0;
  int64_t ns = 0;
  bool kernel = false;
  bool faults = false;
  Event* event = nullptr;
  uint64_t record = 0;
  int64_t stamp_shift_ns = 0;
  // If set, the command waits for this to give its end. Its argument is the command's start.
  std::function<int64_t(int64_t)> ends_at{};
};

struct Graph {
  // A command, or with `awaited` a wait for what that lane has so far.
  struct Node {
    size_t lane;
    Command command;
    std::optional<size_t> awaited;
  };

  uint64_t id = 0;
  std::vector<Stream*> lanes;
  std::vector<Node> nodes;
};

struct Context {
  int device = 0;
  bool primary = false;
  bool green = false;
  // Zero while it is destroyed, or for a primary one, inactive.
  uint64_t id = 0;
  Stream* legacy = nullptr;
  std::map<std::thread::id, Stream*> per_thread;
  int64_t blocking_free_at_ns = 0;
  int64_t blocking_unscheduled = 0;
  int64_t free_at_ns = 0;
  int64_t faults_at_ns = never;
  // Commands behind gates, in the order queued, and the gates at the head of their streams.
  std::deque<Command> waiting;
  std::vector<std::function<int64_t()>> closed_gates;
  std::set<int> loaded_kernels;
  // What kernels have yet to write, by its time.
  std::multimap<int64_t, ptx::Store> stores;
  std::multimap<int64_t, std::function<int64_t(int64_t)>> deferred_kernels;
};

inline bool Object::alive() const { return !destroyed && context->id == context_id; }

// A least-recently-used cache, as the bytes that have passed through it.
struct Cache {
  uint64_t traffic = 0;
  std::map<int, uint64_t> traffic_after_reading;
};

struct Settings {
  uint64_t cache_bytes = 4 << 20;
  int queue_depth = 1024;
  int64_t launch_cost_ns = 0;
  int64_t record_cost_ns = 0;
  int64_t clock_step_ns = 1;
  int64_t stamp_noise_ns = 0;
  bool stream_waits_block = false;
  bool pinned_memory_has_ids = true;
  int fault_code = illegal_address;
};

struct ThreadState {
  Context* contexts[16] = {};
  int depth = 0;
  int capture_mode = global_mode;
  int last_error = success;
};
ThreadState& this_thread();

int64_t now_ns();
void skip_time(int64_t ns);

// Every member that is not atomic needs `mutex` held.
class Machine {
 public:
  static Machine& get();

  std::mutex mutex;
  const int version;
  const int device_count;
  Settings settings;
  std::atomic<uint32_t> releases{0};
  std::atomic<int64_t> released_ns{0};

  [[nodiscard]] bool is_rocm_7() const { return !vendor.has_contexts && version >= 7000; }

  // objects.cpp
  Context& primary(int device);
  Context& activate_primary(int device);
  Context& create_context(int device);
  void destroy_context(Context& context);
  [[nodiscard]] Context* current_or_null();
  // Refuses unless the context lives and has not faulted.
  Context& current();
  void require_working(Context& context);
  bool has_faulted(Context& context);

  Stream& create_stream(Context& context, bool blocking, bool by_vendor_call);
  Event& create_event(Context& context, bool timing, bool by_vendor_call);
  Module& load_module(Context& context, const char* text);
  Function& function(void* module, const char* name);
  void* allocate(Context& context, uint64_t bytes, bool mapped);
  void free(uintptr_t address);
  // Null unless a live allocation starts there.
  Allocation* allocation_at(uintptr_t address);
  // A default handle is resolved in `context`, or in the current one.
  Stream& stream(void* handle, Context* context = nullptr);
  Event& event(void* handle);
  template <class Kind>
  Kind& checked(void* handle, const char* what) {
    require(handle != nullptr, invalid_handle);
    if (!static_cast<Kind*>(handle)->alive()) violate(what, context_destroyed);
    return *static_cast<Kind*>(handle);
  }
  [[nodiscard]] int64_t live_events() const;
  [[nodiscard]] int64_t live_objects() const;

  // schedule.cpp
  void enqueue(Stream& stream, Command command);
  void launch(Stream& stream, int64_t ns, bool faults = false);
  void record(Event& event, Stream& stream);
  void wait_for_word(Stream& stream, uintptr_t address, uint32_t least);
  void fill(Stream& stream, uintptr_t address, uint64_t bytes);
  double read_through_cache(int device, int buffer, uint64_t bytes);
  void advance(Context& context);
  bool complete(Event& event);
  int elapsed(Event& start, Event& stop, float* ms);
  // These let go of the mutex while they wait, unless `blocking_driver` is set.
  void wait_until(Context& context, const std::function<int64_t()>& when_ns,
                  bool blocking_driver = false);
  void synchronize(Stream& stream, bool blocking_driver = false);
  void synchronize(Context& context);
  void set_drift(double ppm);

  // kernels.cpp
  void launch(Stream& stream, const ptx::Kernel& kernel, void** arguments);

  // capture.cpp
  void begin_capture(Stream& stream, int mode);
  int end_capture(Stream& stream);
  // A stream that is not being captured joins the other's capture.
  void wait_in_capture(Stream& stream, Stream& awaited);
  void launch(Stream& stream, const Graph& graph);
  int capture_status(Stream& stream);
  // True if the command went into a graph.
  bool capture(Stream& stream, bool is_record);
  // From ROCm 7 on, work on the legacy stream ruins even the captures that it would not wait for.
  void require_no_capture_anywhere();
  // A call that the thread's capture mode may forbid.
  void unsafe_call(int mode = this_thread().capture_mode);
  // The application's wait for a whole context, which no mode allows beside a capture.
  void drain(Context& context);
  void require_uncaptured(Event& event);
  [[noreturn]] void ruin(Stream& stream, int code);

  // calls.cpp
  void start();
  [[noreturn]] void violate(const std::string& what, int code);
  bool started = false;
  const char* current_call = "";
  std::map<std::string, int64_t, std::less<>> calls;
  int64_t waits = 0;
  int64_t calls_until_failure = 0;
  int failure_code = success;
  const char* failed_call = "";
  int64_t violations = 0;
  std::string last_violation;

 private:
  Machine();
  void activate(Context& context);
  void adopt(Object& object, Context& context, bool by_vendor_call);
  bool schedule(Command& command);
  void wait_for_room(Stream& stream);
  [[nodiscard]] int64_t stamp_at(int64_t host_ns) const;
  // The same, in whole steps.
  [[nodiscard]] int64_t clock_at(int64_t host_ns) const;
  std::optional<uint64_t> load(Context& context, uintptr_t address, int64_t at_ns);
  static void make_stores_visible(Context& context);

  uint64_t last_id_ = 0;
  std::deque<Context> contexts_;
  std::deque<Stream> streams_;
  std::deque<Event> events_;
  std::deque<Module> modules_;
  std::map<uintptr_t, Allocation> allocations_;
  std::deque<Graph> graphs_;
  std::map<int, Cache> caches_;
  std::vector<Stream*> captures_;

  int64_t drift_from_ns_ = 0;
  int64_t stamp_then_ns_ = 0;
  double drift_ = 0;
  std::minstd_rand noise_;
};

}  // namespace sim
