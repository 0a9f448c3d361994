#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "tests/simulators/gpusim.h"
#include "tests/simulators/machine.hpp"

using namespace sim;

namespace {

// Runs `body` on the locked machine, as the application.
template <class Body>
auto control(Body body) {
  Machine& machine = Machine::get();
  const std::lock_guard guard(machine.mutex);
  machine.current_call = "the test itself";
  try {
    return body(machine);
  } catch (const Refusal& refusal) {
    std::fprintf(stderr, "gpusim: a gpusim_* call was refused with code %d\n", refusal.code);
    std::abort();
  }
}

Stream& stream_of(Machine& machine, void* handle) {
  machine.start();
  Context* context = machine.current_or_null();
  if (!context && reinterpret_cast<uintptr_t>(handle) <= per_thread_handle)
    context = &machine.activate_primary(0);
  if (context && context->primary) machine.activate_primary(context->device);
  return machine.stream(handle, context);
}

// Like most applications, this one does not check the errors of its launches.
template <class Body>
void on_stream(void* handle, Body body) {
  control([&](Machine& machine) {
    try {
      body(machine, stream_of(machine, handle));
    } catch (const Refusal& refusal) {
      this_thread().last_error = refusal.code;
    }
  });
}

void spend_launch_cost() {
  const int64_t cost_ns = control([](Machine& machine) { return machine.settings.launch_cost_ns; });
  for (const int64_t end_ns = now_ns() + cost_ns; cost_ns > 0 && now_ns() < end_ns;) {
  }
}

}  // namespace

const char* gpusim_backend() { return vendor.backend; }
int gpusim_version() { return Machine::get().version; }

void gpusim_reset() {
  control([](Machine& machine) {
    machine.settings = {};
    machine.set_drift(0);
    for (auto& [name, count] : machine.calls) count = 0;
    machine.waits = machine.violations = machine.calls_until_failure = 0;
    machine.last_violation.clear();
    this_thread().last_error = success;
  });
}

void* gpusim_primary_context(int device) {
  return control([&](Machine& machine) {
    machine.start();
    return &machine.activate_primary(device);
  });
}

void* gpusim_context_create(int device) {
  return control([&](Machine& machine) {
    require(vendor.has_contexts, invalid_context);
    machine.start();
    return &machine.create_context(device);
  });
}

void* gpusim_green_context_create(int device) {
  auto* const context = static_cast<Context*>(gpusim_context_create(device));
  control([&](Machine&) { context->green = true; });
  return context;
}

void gpusim_context_destroy(void* context) {
  control([&](Machine& machine) { machine.destroy_context(*static_cast<Context*>(context)); });
}

void gpusim_set_current(void* context) {
  this_thread().contexts[0] = static_cast<Context*>(context);
  this_thread().depth = context ? 1 : 0;
}

void* gpusim_current() {
  return control([](Machine& machine) { return machine.current_or_null(); });
}

void* gpusim_stream_create(int device) {
  return gpusim_stream_create_in(gpusim_primary_context(device), 0);
}

void* gpusim_stream_create_in(void* context, int blocking) {
  return control([&](Machine& machine) {
    return &machine.create_stream(*static_cast<Context*>(context), blocking != 0, false);
  });
}

void gpusim_stream_destroy(void* stream) {
  control([&](Machine&) { static_cast<Stream*>(stream)->destroyed = true; });
}

void* gpusim_event_create(void* stream, int timing) {
  return control([&](Machine& machine) {
    return &machine.create_event(*stream_of(machine, stream).context, timing != 0, false);
  });
}

void gpusim_event_record(void* event, void* stream) {
  on_stream(stream,
            [&](Machine& machine, Stream& on) { machine.record(machine.event(event), on); });
}

void gpusim_event_destroy(void* event) {
  control([&](Machine& machine) { machine.event(event).destroyed = true; });
}

int64_t gpusim_event_host_ns(void* event) {
  return control([&](Machine& machine) {
    require(machine.complete(machine.event(event)), not_ready);
    return machine.event(event).reached_ns;
  });
}

float gpusim_event_elapsed_ms(void* start, void* stop) {
  return control([&](Machine& machine) {
    float ms = 0;
    require(machine.elapsed(machine.event(start), machine.event(stop), &ms) == success, not_ready);
    return ms;
  });
}

void gpusim_launch(void* stream, int64_t ns) {
  spend_launch_cost();
  on_stream(stream, [&](Machine& machine, Stream& on) { machine.launch(on, ns); });
}

void gpusim_launch_reading(void* stream, int buffer, uint64_t bytes, int64_t warm_ns,
                           int64_t cold_ns) {
  spend_launch_cost();
  on_stream(stream, [&](Machine& machine, Stream& on) {
    const double hits = machine.read_through_cache(on.context->device, buffer, bytes);
    machine.launch(on, cold_ns + std::llround(hits * static_cast<double>(warm_ns - cold_ns)));
  });
}

void gpusim_launch_lazily(void* stream, int kernel, int64_t ns) {
  on_stream(stream, [&](Machine& machine, Stream& on) {
    if (on.context->loaded_kernels.insert(kernel).second) machine.synchronize(*on.context);
  });
  gpusim_launch(stream, ns);
}

void gpusim_launch_fault(void* stream) {
  on_stream(stream, [](Machine& machine, Stream& on) { machine.launch(on, 0, true); });
}

void gpusim_synchronize(void* stream) {
  on_stream(stream, [](Machine& machine, Stream& on) { machine.synchronize(on); });
}

void gpusim_synchronize_blocking_driver(void* stream) {
  on_stream(stream, [](Machine& machine, Stream& on) { machine.synchronize(on, true); });
}

void gpusim_hold(void* stream) {
  on_stream(stream, [](Machine& machine, Stream& on) {
    machine.enqueue(on, {.ends_at = [&machine, before = machine.releases.load()](int64_t start_ns) {
                      return machine.releases == before
                                 ? never
                                 : std::max(start_ns, machine.released_ns.load());
                    }});
  });
}

void gpusim_release() {
  Machine::get().released_ns = now_ns();
  ++Machine::get().releases;
}

void gpusim_begin_capture(void* stream, int mode) {
  control([&](Machine& machine) { machine.begin_capture(stream_of(machine, stream), mode); });
}

int gpusim_end_capture(void* stream) {
  return control([&](Machine& machine) { return machine.end_capture(stream_of(machine, stream)); });
}

void gpusim_wait_in_capture(void* stream, void* awaited) {
  control([&](Machine& machine) {
    machine.wait_in_capture(stream_of(machine, stream), stream_of(machine, awaited));
  });
}

void* gpusim_captured_graph(void* stream) {
  return control([&](Machine& machine) { return stream_of(machine, stream).graph; });
}

void gpusim_launch_graph(void* graph, void* stream) {
  on_stream(stream,
            [&](Machine& machine, Stream& on) { machine.launch(on, *static_cast<Graph*>(graph)); });
}

int gpusim_capture_mode() { return this_thread().capture_mode; }

void gpusim_set_cache_bytes(uint64_t bytes) {
  control([&](Machine& machine) { machine.settings.cache_bytes = bytes; });
}

void gpusim_set_queue_depth(int launches) {
  control([&](Machine& machine) { machine.settings.queue_depth = launches; });
}

void gpusim_set_launch_cost_ns(int64_t ns) {
  control([&](Machine& machine) { machine.settings.launch_cost_ns = ns; });
}

void gpusim_set_record_cost_ns(int64_t ns) {
  control([&](Machine& machine) { machine.settings.record_cost_ns = ns; });
}

void gpusim_set_clock_step_ns(int64_t ns) {
  control([&](Machine& machine) {
    require(ns > 0, invalid_value);
    machine.settings.clock_step_ns = ns;
  });
}

void gpusim_set_stamp_noise_ns(int64_t ns) {
  control([&](Machine& machine) { machine.settings.stamp_noise_ns = ns; });
}

void gpusim_set_drift_ppm(double ppm) {
  control([&](Machine& machine) { machine.set_drift(ppm); });
}

void gpusim_set_stream_waits_block(int block) {
  control([&](Machine& machine) { machine.settings.stream_waits_block = block != 0; });
}

void gpusim_set_pinned_memory_has_ids(int has_ids) {
  control([&](Machine& machine) { machine.settings.pinned_memory_has_ids = has_ids != 0; });
}

void gpusim_set_fault_code(int code) {
  control([&](Machine& machine) { machine.settings.fault_code = code; });
}

int64_t gpusim_now_ns() { return now_ns(); }
void gpusim_run_clock_forward(int64_t ns) { skip_time(ns); }

void gpusim_shift_next_stamp(void* stream, int64_t ns) {
  on_stream(stream, [&](Machine&, Stream& on) { on.next_stamp_shift_ns = ns; });
}

void gpusim_fail_call(int64_t nth, int code) {
  control([&](Machine& machine) {
    machine.calls_until_failure = nth;
    machine.failure_code = code;
    machine.failed_call = "";
  });
}

const char* gpusim_failed_call() {
  return control([](Machine& machine) { return machine.failed_call; });
}

int64_t gpusim_calls(const char* name) {
  return control([&](Machine& machine) {
    int64_t total = 0;
    for (const auto& [called, count] : machine.calls) {
      if (!name || called == name) total += count;
    }
    return total;
  });
}

int64_t gpusim_waits() {
  return control([](Machine& machine) { return machine.waits; });
}

int64_t gpusim_live_events() {
  return control([](Machine& machine) { return machine.live_events(); });
}

int64_t gpusim_live_objects() {
  return control([](Machine& machine) { return machine.live_objects(); });
}

int64_t gpusim_violations() {
  return control([](Machine& machine) { return machine.violations; });
}

const char* gpusim_last_violation() {
  return control([](Machine& machine) { return machine.last_violation.c_str(); });
}

int gpusim_last_error() { return this_thread().last_error; }
void gpusim_set_last_error(int code) { this_thread().last_error = code; }
