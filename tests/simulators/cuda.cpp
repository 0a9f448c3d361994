// A libcuda over the simulated machine. Where NVIDIA's documents are silent it is strict: every
// event call needs the event's context current, and any use of a dead handle is a violation.
// Destroying needs no context, since numba-cuda relies on that.
#include <cstdio>

#include "tests/simulators/cuda_front.hpp"

using namespace sim;
using namespace sim::cuda;

const Vendor sim::vendor{"cuda", "Simulated CUDA device", "13.0", true};

namespace {

// These are reached through cuGetProcAddress alone.
namespace entry {

CUresult cuGetErrorName(CUresult code, const char** name) {
  *name = code == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : nullptr;
  return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuInit(unsigned flags) {
  CALL_AS(before_start) {
    require(flags == 0, invalid_value);
    require(machine.device_count > 0, no_device);
    machine.start();
  };
}

CUresult cuDeviceGetCount(int* count) {
  CALL { *count = machine.device_count; };
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  CALL { *device = machine.primary(ordinal).device; };
}

CUresult cuDeviceGetName(char* name, int capacity, CUdevice device) {
  CALL {
    std::snprintf(name, capacity, "%s %d", vendor.device_name, machine.primary(device).device);
  };
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  CALL {
    machine.primary(device);
    *value = 0;
    if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) *value = 9;
    if (attribute == CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)
      *value = static_cast<int>(machine.settings.cache_bytes);
  };
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  CALL {
    *flags = 0;
    *active = machine.primary(device).id != 0;
  };
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  CALL { *context = reinterpret_cast<CUcontext>(&machine.activate_primary(device)); };
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  CALL { *context = reinterpret_cast<CUcontext>(machine.current_or_null()); };
}

Context& live_current(Machine& machine) {
  Context* context = machine.current_or_null();
  require(context != nullptr, invalid_context);
  require(context->id != 0, context_destroyed);
  return *context;
}

// An inactive primary context still names its device, as cudaGetDevice does after a reset.
CUresult cuCtxGetDevice(CUdevice* device) {
  CALL {
    const Context* context = machine.current_or_null();
    *device = context && context->primary ? context->device : live_current(machine).device;
  };
}

CUresult cuCtxGetApiVersion(CUcontext handle, unsigned* version) {
  CALL {
    const auto* context = reinterpret_cast<Context*>(handle);
    if (context->id == 0 && !context->primary)
      machine.violate("the context is destroyed", context_destroyed);
    require(context->id != 0, invalid_context);
    *version = 3020;
  };
}

CUresult cuCtxGetId(CUcontext handle, unsigned long long* id) {
  CALL {
    if (Context* const current = machine.current_or_null()) machine.advance(*current);
    *id = handle ? reinterpret_cast<Context*>(handle)->id : live_current(machine).id;
    if (*id == 0) machine.violate("the context is destroyed", context_destroyed);
  };
}

CUresult cuCtxPushCurrent(CUcontext handle) {
  CALL {
    auto* context = reinterpret_cast<Context*>(handle);
    ThreadState& thread = this_thread();
    require(context != nullptr, invalid_value);
    if (context->id == 0) machine.violate("the context is destroyed", context_destroyed);
    if (thread.depth == std::ssize(thread.contexts)) machine.violate("no pops", invalid_value);
    thread.contexts[thread.depth++] = context;
  };
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  CALL_AS(undoing) {
    ThreadState& thread = this_thread();
    if (thread.depth == 0) machine.violate("no context is current", invalid_context);
    *context = reinterpret_cast<CUcontext>(thread.contexts[--thread.depth]);
  };
}

CUresult cuCtxSynchronize() {
  CALL { machine.drain(machine.current()); };
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  const Call kind = this_thread().capture_mode == relaxed_mode ? Call::undoing : Call::plain;
  return CallSite{__func__, kind} | [&](Machine&) {
    *mode = static_cast<CUstreamCaptureMode>(std::exchange(this_thread().capture_mode, *mode));
  };
}

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int /*priority*/) {
  CALL {
    *stream = reinterpret_cast<CUstream>(
        &machine.create_stream(machine.current(), flags != CU_STREAM_NON_BLOCKING, true));
  };
}

CUresult cuStreamDestroy(CUstream stream) {
  CALL_AS(undoing) { machine.stream(stream).destroyed = true; };
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  CALL { *context = reinterpret_cast<CUcontext>(machine.stream(stream).context); };
}

CUresult cuStreamGetGreenCtx(CUstream stream, void** green) {
  CALL {
    Context* const context = machine.stream(stream).context;
    *green = context->green ? context : nullptr;
  };
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  CALL {
    *status =
        static_cast<CUstreamCaptureStatus>(machine.capture_status(current_stream(machine, stream)));
  };
}

CUresult cuStreamGetCaptureInfo(CUstream handle, CUstreamCaptureStatus* status, cuuint64_t* id) {
  CALL {
    Stream& stream = current_stream(machine, handle);
    *status = static_cast<CUstreamCaptureStatus>(machine.capture_status(stream));
    if (stream.capturing) *id = stream.graph->id;
  };
}

CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr word, cuuint32_t value, unsigned flags) {
  CALL {
    require(flags == CU_STREAM_WAIT_VALUE_GEQ, invalid_value);
    machine.wait_for_word(current_stream(machine, stream), word, value);
  };
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  CALL {
    const bool timing = (flags & CU_EVENT_DISABLE_TIMING) == 0;
    *event = reinterpret_cast<CUevent>(&machine.create_event(machine.current(), timing, true));
  };
}

CUresult cuEventDestroy(CUevent event) {
  CALL_AS(undoing) { machine.event(event).destroyed = true; };
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  CALL { machine.record(current_event(machine, event), machine.stream(stream)); };
}

CUresult cuEventQuery(CUevent handle) {
  CALL {
    Event& event = current_event(machine, handle);
    machine.require_uncaptured(event);
    machine.unsafe_call();
    return machine.complete(event) ? success : not_ready;
  };
}

CUresult cuEventSynchronize(CUevent handle) {
  CALL {
    Event& event = current_event(machine, handle);
    machine.require_uncaptured(event);
    machine.unsafe_call();
    ++machine.waits;
    machine.wait_until(*event.context, [&] { return event.reached_ns; });
    machine.require_working(*event.context);
  };
}

CUresult cuEventElapsedTime(float* ms, CUevent start, CUevent stop) {
  CALL {
    machine.current();
    machine.unsafe_call();
    return machine.elapsed(machine.event(start), machine.event(stop), ms);
  };
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  CALL {
    *address = reinterpret_cast<CUdeviceptr>(machine.allocate(machine.current(), bytes, false));
  };
}

CUresult cuMemFree(CUdeviceptr address) {
  CALL_AS(undoing) { machine.free(address); };
}

CUresult cuMemHostAlloc(void** host, size_t bytes, unsigned flags) {
  CALL {
    *host = machine.allocate(machine.current(), bytes, (flags & CU_MEMHOSTALLOC_DEVICEMAP) != 0);
    machine.allocation_at(reinterpret_cast<uintptr_t>(*host))->pinned = true;
  };
}

CUresult cuMemFreeHost(void* host) {
  CALL_AS(undoing) { machine.free(reinterpret_cast<uintptr_t>(host)); };
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* host, unsigned flags) {
  CALL {
    const Allocation* allocation = machine.allocation_at(reinterpret_cast<uintptr_t>(host));
    require(allocation && allocation->mapped && flags == 0, invalid_value);
    *address = reinterpret_cast<CUdeviceptr>(host);
  };
}

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  CALL {
    const Allocation* allocation = machine.allocation_at(address);
    require(allocation && attribute == CU_POINTER_ATTRIBUTE_BUFFER_ID, invalid_value);
    machine.advance(*allocation->context);
    require(!allocation->pinned || machine.settings.pinned_memory_has_ids, invalid_value);
    *static_cast<unsigned long long*>(value) = allocation->id;
  };
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char /*value*/, size_t bytes,
                         CUstream stream) {
  CALL { machine.fill(current_stream(machine, stream), address, bytes); };
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  CALL {
    *module = reinterpret_cast<CUmodule>(
        &machine.load_module(machine.current(), static_cast<const char*>(image)));
  };
}

CUresult cuModuleUnload(CUmodule module) {
  CALL_AS(undoing) { machine.checked<Module>(module, "the module is unloaded").destroyed = true; };
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule handle, const char* name) {
  CALL { *function = reinterpret_cast<CUfunction>(&machine.function(handle, name)); };
}

// One thread runs, whatever the grid.
CUresult cuLaunchKernel(CUfunction function, unsigned /*grid_x*/, unsigned /*grid_y*/,
                        unsigned /*grid_z*/, unsigned /*block_x*/, unsigned /*block_y*/,
                        unsigned /*block_z*/, unsigned /*shared_bytes*/, CUstream handle,
                        void** arguments, void** /*extra*/) {
  CALL {
    Stream& stream = current_stream(machine, handle);
    const auto& [module, kernel] = *reinterpret_cast<const Function*>(function);
    if (!module->alive()) machine.violate("the module is unloaded", context_destroyed);
    require(module->context == stream.context, invalid_handle);
    machine.launch(stream, kernel, arguments);
  };
}

}  // namespace entry

const Symbol module_symbols[] = {
    SYMBOL(cuCtxGetApiVersion, 3020),
    SYMBOL(cuCtxGetCurrent, 4000),
    SYMBOL_UNTIL(cuCtxGetDevice, 2000, 13000),
    SYMBOL(cuCtxGetId, 12000),
    SYMBOL(cuCtxPopCurrent, 4000),
    SYMBOL(cuCtxPushCurrent, 4000),
    SYMBOL_UNTIL(cuCtxSynchronize, 2000, 13000),
    SYMBOL(cuDeviceGet, 2000),
    SYMBOL(cuDeviceGetAttribute, 2000),
    SYMBOL(cuDeviceGetCount, 2000),
    SYMBOL(cuDeviceGetName, 2000),
    SYMBOL(cuDevicePrimaryCtxGetState, 7000),
    SYMBOL(cuDevicePrimaryCtxRetain, 7000),
    SYMBOL(cuEventCreate, 2000),
    SYMBOL(cuEventDestroy, 4000),
    SYMBOL(cuEventElapsedTime, 2000),
    SYMBOL(cuEventQuery, 2000),
    SYMBOL(cuEventRecord, 2000),
    SYMBOL(cuEventSynchronize, 2000),
    SYMBOL(cuGetErrorName, 6000),
    SYMBOL(cuInit, 2000),
    SYMBOL(cuLaunchKernel, 4000),
    SYMBOL(cuMemAlloc, 3020),
    SYMBOL(cuMemFree, 3020),
    SYMBOL(cuMemFreeHost, 2000),
    SYMBOL(cuMemHostAlloc, 2020),
    SYMBOL(cuMemHostGetDevicePointer, 3020),
    SYMBOL(cuMemsetD8Async, 3020),
    SYMBOL(cuModuleGetFunction, 2000),
    SYMBOL(cuModuleLoadData, 2000),
    SYMBOL(cuModuleUnload, 2000),
    SYMBOL(cuPointerGetAttribute, 4000),
    SYMBOL(cuStreamCreateWithPriority, 5050),
    SYMBOL(cuStreamDestroy, 4000),
    SYMBOL_UNTIL(cuStreamGetCaptureInfo, 10010, 11030),
    SYMBOL_UNTIL(cuStreamGetCtx, 9020, 12050),
    UNTYPED(cuStreamGetGreenCtx, cuStreamGetGreenCtx, 12040),
    SYMBOL(cuStreamIsCapturing, 10000),
    SYMBOL(cuStreamWaitValue32, 11070),
    SYMBOL(cuThreadExchangeStreamCaptureMode, 10010),
};

CUresult not_played() { return CUDA_ERROR_NOT_SUPPORTED; }

}  // namespace

CUresult cuDriverGetVersion(int* version) {
  CALL_AS(before_start) { *version = machine.version; };
}

extern "C" [[gnu::visibility("default")]] CUresult cuGetProcAddress(const char* name,
                                                                    void** address, int version,
                                                                    cuuint64_t flags) {
  CALL_AS(before_start) {
    require(version <= machine.version, invalid_value);
    require(flags != CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, invalid_value);
    *address = nullptr;
    for (const auto symbols : {std::span<const Symbol>(module_symbols), application_symbols()}) {
      for (const Symbol& symbol : symbols) {
        if (symbol.name != name || version < symbol.since) continue;
        if (version >= symbol.replaced_in) machine.violate("another signature", invalid_value);
        *address = symbol.address;
      }
    }
  };
}

// NVIDIA's Python bindings come here, and ask for every function that there is when they start.
extern "C" [[gnu::visibility("default")]] CUresult cuGetProcAddress_v2(
    const char* name, void** address, int version, cuuint64_t /*flags*/,
    CUdriverProcAddressQueryResult* status) {
  *address = reinterpret_cast<void*>(not_played);
  if (name == std::string_view("cuDriverGetVersion"))
    *address = reinterpret_cast<void*>(cuDriverGetVersion);
  for (const auto symbols :
       {std::span<const Symbol>(module_symbols), application_symbols(), binding_symbols()}) {
    for (const Symbol& symbol : symbols) {
      if (symbol.name == name && version >= symbol.since && version < symbol.replaced_in)
        *address = symbol.address;
    }
  }
  if (status) *status = CU_GET_PROC_ADDRESS_SUCCESS;
  return CUDA_SUCCESS;
}
