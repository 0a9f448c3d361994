// The parts of libcuda that only an application calls, so that tests/gpu can be rehearsed.
#include "tests/simulators/cuda_front.hpp"

namespace sim::cuda {
namespace {
namespace entry {

constexpr int illegal_state = 401;

CUresult cuCtxCreate(CUcontext* context, unsigned /*flags*/, CUdevice device) {
  CALL {
    Context& made = machine.create_context(device);
    this_thread().contexts[this_thread().depth++] = &made;
    *context = reinterpret_cast<CUcontext>(&made);
  };
}

CUresult cuCtxDestroy(CUcontext handle) {
  CALL {
    auto* context = reinterpret_cast<Context*>(handle);
    if (machine.current_or_null() == context) --this_thread().depth;
    machine.destroy_context(*context);
  };
}

CUresult cuCtxSetCurrent(CUcontext context) {
  CALL {
    ThreadState& thread = this_thread();
    if (thread.depth > 0) --thread.depth;
    if (context) thread.contexts[thread.depth++] = reinterpret_cast<Context*>(context);
  };
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  CALL { machine.destroy_context(machine.primary(device)); };
}

CUresult cuStreamSynchronize(CUstream stream) {
  CALL { machine.synchronize(machine.stream(stream)); };
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  CALL { machine.begin_capture(machine.stream(stream), mode); };
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  CALL {
    require(machine.end_capture(machine.stream(stream)) >= 0, capture_invalidated);
    *graph = reinterpret_cast<CUgraph>(machine.stream(stream).graph);
  };
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* /*nodes*/, size_t* count) {
  CALL { *count = reinterpret_cast<Graph*>(graph)->nodes.size(); };
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* instance, CUgraph graph,
                                     unsigned long long /*flags*/) {
  CALL { *instance = reinterpret_cast<CUgraphExec>(graph); };
}

CUresult cuGraphLaunch(CUgraphExec instance, CUstream stream) {
  CALL { machine.launch(machine.stream(stream), *reinterpret_cast<Graph*>(instance)); };
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream handle, unsigned flags) {
  CALL {
    Stream& stream = machine.stream(handle);
    require(flags == CU_EVENT_RECORD_DEFAULT || stream.capturing, illegal_state);
    machine.record(current_event(machine, event), stream);
  };
}

// A green context is a context like any other here, which is the strict reading.
CUresult accept_resource() { return CUDA_SUCCESS; }

CUresult create_green_context(void** context, void* /*resources*/, CUdevice device) {
  CALL {
    Context& made = machine.create_context(device);
    made.green = true;
    *context = &made;
  };
}

CUresult context_of_green(void** context, void* green) {
  CALL { *context = green; };
}

CUresult create_green_stream(void** stream, void* context) {
  CALL { *stream = &machine.create_stream(*static_cast<Context*>(context), false, true); };
}

}  // namespace entry

const Symbol symbols[] = {
    SYMBOL_UNTIL(cuCtxCreate, 3020, 11040),
    SYMBOL(cuCtxDestroy, 4000),
    SYMBOL(cuCtxSetCurrent, 4000),
    SYMBOL(cuDevicePrimaryCtxReset, 11000),
    SYMBOL(cuEventRecordWithFlags, 11010),
    SYMBOL(cuGraphGetNodes, 10000),
    SYMBOL(cuGraphInstantiateWithFlags, 11040),
    SYMBOL(cuGraphLaunch, 10000),
    SYMBOL(cuStreamBeginCapture, 10010),
    SYMBOL(cuStreamEndCapture, 10000),
    SYMBOL(cuStreamSynchronize, 2000),
    UNTYPED(cuCtxFromGreenCtx, context_of_green, 12040),
    UNTYPED(cuDevResourceGenerateDesc, accept_resource, 12040),
    UNTYPED(cuDeviceGetDevResource, accept_resource, 12040),
    UNTYPED(cuGreenCtxCreate, create_green_context, 12040),
    UNTYPED(cuGreenCtxStreamCreate, create_green_stream, 12050),
};

}  // namespace

std::span<const Symbol> application_symbols() { return symbols; }

}  // namespace sim::cuda
