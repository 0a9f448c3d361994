// A libamdhip64 over the simulated machine, with the habits of ROCm 5, 6 and 7. One thing differs:
// before ROCm 7 a kernel's fault aborts the process, and here it is an error in every version.
#pragma GCC visibility push(default)
#include <hip/hip_runtime_api.h>
#pragma GCC visibility pop

#include <cstdio>

#include "tests/simulators/calls.hpp"

using namespace sim;

const Vendor sim::vendor{"hip", "Simulated HIP device", "7.0", false};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CALL_AS(kind) \
  return CallSite{__func__, Call::kind} | [&]([[maybe_unused]] Machine & machine)
// NOLINTEND(bugprone-macro-parentheses)
#define CALL CALL_AS(before_start)

namespace {

constexpr int wall_clock_rate = 10017;

// From ROCm 7 on, a fault on any device is the answer to every call.
void require_no_fault(Machine& machine) {
  if (!machine.is_rocm_7()) return;
  for (int device = 0; device < machine.device_count; ++device)
    require(!machine.has_faulted(machine.primary(device)), machine.settings.fault_code);
}

struct CallSite {
  const char* name;
  Call kind;

  template <class Body>
  hipError_t operator|(Body body) const {
    const int code = vendor_call(name, kind, [&](Machine& machine) {
      machine.start();
      require_no_fault(machine);
      return body(machine);
    });
    // Before ROCm 7, every call overwrites the slot.
    if (Machine::get().version < 7000 || (code != success && code != not_ready))
      this_thread().last_error = code;
    return static_cast<hipError_t>(code);
  }
};

// The application never asks for a device, so a thread is away from its own only between a
// library's two calls of hipSetDevice.
thread_local bool device_switched = false;

// The real runtime looks a stream up in these calls, so a dead one is an error and no crash.
Stream& looked_up(Machine& machine, hipStream_t handle) {
  const bool created = reinterpret_cast<uintptr_t>(handle) > per_thread_handle;
  require(!created || reinterpret_cast<Stream*>(handle)->alive(), context_destroyed);
  return machine.stream(handle);
}

}  // namespace

const char* hipGetErrorName(hipError_t code) {
  return code == hipErrorIllegalAddress ? "hipErrorIllegalAddress" : "hipErrorUnknown";
}

hipError_t hipGetLastError() {
  return static_cast<hipError_t>(std::exchange(this_thread().last_error, success));
}

// It is counted, since its cost is part of the module's, but it cannot be made to fail.
hipError_t hipPeekAtLastError() {
  vendor_call(__func__, Call::infallible, [](Machine&) {});
  return static_cast<hipError_t>(this_thread().last_error);
}

hipError_t hipRuntimeGetVersion(int* version) {
  CALL { *version = machine.version / 1000 * 10'000'000 + machine.version % 1000 / 10 * 100'000; };
}

hipError_t hipGetDeviceCount(int* count) {
  CALL {
    *count = machine.device_count;
    require(*count > 0, no_device);
  };
}

hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  CALL { *device = machine.primary(ordinal).device; };
}

hipError_t hipDeviceGetName(char* name, int capacity, hipDevice_t device) {
  CALL {
    std::snprintf(name, capacity, "%s %d", vendor.device_name, machine.primary(device).device);
  };
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  CALL {
    machine.primary(device);
    if (attribute == wall_clock_rate) return void(*value = 1'000'000);
    const bool cache = attribute == hipDeviceAttributeL2CacheSize;
    require(cache || attribute == hipDeviceAttributeCanUseStreamWaitValue, invalid_value);
    *value = cache ? static_cast<int>(machine.settings.cache_bytes) : 1;
  };
}

hipError_t hipDeviceSynchronize() {
  CALL { machine.drain(machine.current()); };
}

hipError_t hipGetDevice(int* device) {
  CALL { *device = machine.current_or_null()->device; };
}

hipError_t hipSetDevice(int device) {
  return CallSite{__func__, device_switched ? Call::undoing : Call::before_start} |
         [&](Machine& machine) {
           this_thread().contexts[0] = &machine.activate_primary(device);
           this_thread().depth = 1;
           device_switched = !device_switched;
         };
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  const Call kind = this_thread().capture_mode == relaxed_mode ? Call::undoing : Call::before_start;
  return CallSite{__func__, kind} | [&](Machine&) {
    *mode = static_cast<hipStreamCaptureMode>(std::exchange(this_thread().capture_mode, *mode));
  };
}

hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int /*priority*/) {
  CALL {
    *stream = reinterpret_cast<hipStream_t>(
        &machine.create_stream(machine.current(), flags != hipStreamNonBlocking, true));
  };
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  return hipStreamCreateWithPriority(stream, flags, 0);
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  CALL_AS(undoing) { machine.stream(stream).destroyed = true; };
}

// It returns no code, and leaves the last error alone.
int hipGetStreamDeviceId(hipStream_t stream) {
  int device = -1;
  vendor_call(__func__, Call::before_start,
              [&](Machine& machine) { device = looked_up(machine, stream).context->device; });
  return device;
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status) {
  CALL {
    *status =
        static_cast<hipStreamCaptureStatus>(machine.capture_status(looked_up(machine, stream)));
  };
}

hipError_t hipStreamGetCaptureInfo(hipStream_t handle, hipStreamCaptureStatus* status,
                                   unsigned long long* id) {
  CALL {
    Stream& stream = looked_up(machine, handle);
    *status = static_cast<hipStreamCaptureStatus>(machine.capture_status(stream));
    if (stream.capturing) *id = stream.graph->id;
  };
}

hipError_t hipStreamWaitValue32(hipStream_t stream, void* word, uint32_t value, unsigned flags,
                                uint32_t mask) {
  CALL {
    require(flags == hipStreamWaitValueGte && mask == UINT32_MAX, invalid_value);
    machine.wait_for_word(machine.stream(stream), reinterpret_cast<uintptr_t>(word), value);
  };
}

// The callback runs on a thread of its own, and holds the stream for as long as it took.
hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void* data,
                                unsigned flags) {
  struct Run {
    bool begun = false;
    std::atomic<int64_t> ns{never};
  };
  const auto ends_at = [=, run = std::make_shared<Run>()](int64_t start_ns) {
    if (!std::exchange(run->begun, true)) {
      std::thread([=] {
        const int64_t began_ns = now_ns();
        callback(stream, hipSuccess, data);
        run->ns = now_ns() - began_ns;
      }).detach();
    }
    const int64_t ns = run->ns;
    return ns == never ? never : start_ns + ns;
  };
  CALL {
    require(flags == 0, invalid_value);
    machine.enqueue(machine.stream(stream), {.ends_at = ends_at});
  };
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  CALL {
    const bool timing = (flags & hipEventDisableTiming) == 0;
    *event = reinterpret_cast<hipEvent_t>(&machine.create_event(machine.current(), timing, true));
  };
}

hipError_t hipEventDestroy(hipEvent_t event) {
  CALL_AS(undoing) { machine.event(event).destroyed = true; };
}

// A reset leaves events alone, and they can be recorded again.
hipError_t hipEventRecord(hipEvent_t handle, hipStream_t stream) {
  CALL {
    Stream& on = looked_up(machine, stream);
    if (auto& event = *reinterpret_cast<Event*>(handle); event.context_id != event.context->id) {
      event.context_id = event.context->id;
      event.made_by_vendor_call = false;
    }
    machine.record(machine.event(handle), on);
  };
}

// The module must not use this. It is here so that the tests show why, if it ever does.
hipError_t hipEventQuery(hipEvent_t handle) {
  CALL {
    Event& event = machine.event(handle);
    if (Stream* last = event.last_stream) {
      if (!last->alive()) machine.violate("the event's stream is destroyed", context_destroyed);
      if (machine.version < 7000 && last->capturing) machine.ruin(*last, captured_event);
    }
    machine.require_uncaptured(event);
    // Until 7.12 the thread's own mode was ignored.
    if (machine.version >= 7000)
      machine.unsafe_call(machine.version < 7120 ? global_mode : this_thread().capture_mode);
    return machine.complete(event) ? success : not_ready;
  };
}

hipError_t hipEventElapsedTime(float* ms, hipEvent_t start, hipEvent_t stop) {
  CALL { return machine.elapsed(machine.event(start), machine.event(stop), ms); };
}

hipError_t hipMalloc(void** address, size_t bytes) {
  CALL { *address = machine.allocate(machine.current(), bytes, false); };
}

hipError_t hipExtMallocWithFlags(void** address, size_t bytes, unsigned flags) {
  CALL {
    require(flags == hipMallocSignalMemory && bytes == sizeof(uint64_t), invalid_value);
    *address = machine.allocate(machine.current(), bytes, true);
  };
}

hipError_t hipFree(void* address) {
  CALL_AS(undoing) { machine.free(reinterpret_cast<uintptr_t>(address)); };
}

hipError_t hipPointerGetAttribute(void* value, hipPointer_attribute attribute,
                                  hipDeviceptr_t address) {
  CALL {
    const Allocation* allocation = machine.allocation_at(reinterpret_cast<uintptr_t>(address));
    require(allocation && attribute == HIP_POINTER_ATTRIBUTE_BUFFER_ID, invalid_value);
    machine.advance(*allocation->context);
    *static_cast<uint32_t*>(value) = static_cast<uint32_t>(allocation->id);
  };
}

hipError_t hipMemsetAsync(void* address, int /*value*/, size_t bytes, hipStream_t stream) {
  CALL { machine.fill(machine.stream(stream), reinterpret_cast<uintptr_t>(address), bytes); };
}

hipError_t hipHostMalloc(void** address, size_t bytes, unsigned flags) {
  CALL { *address = machine.allocate(machine.current(), bytes, flags & hipHostMallocMapped); };
}

// The code is PTX: see hiprtc.cpp.
hipError_t hipModuleLoadData(hipModule_t* module, const void* code) {
  CALL {
    Module& loaded = machine.load_module(machine.current(), static_cast<const char*>(code));
    *module = reinterpret_cast<hipModule_t>(&loaded);
  };
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  CALL { *function = reinterpret_cast<hipFunction_t>(&machine.function(module, name)); };
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned /*grid_x*/, unsigned /*grid_y*/,
                                 unsigned /*grid_z*/, unsigned /*block_x*/, unsigned /*block_y*/,
                                 unsigned /*block_z*/, unsigned /*shared_bytes*/,
                                 hipStream_t stream, void** arguments, void** /*extra*/) {
  CALL {
    machine.launch(looked_up(machine, stream), reinterpret_cast<Function*>(function)->kernel,
                   arguments);
  };
}
