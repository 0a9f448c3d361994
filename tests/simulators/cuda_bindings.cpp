// What cuda.core and numba-cuda call besides, to find devices and to make streams.
#include "tests/simulators/cuda_front.hpp"

namespace sim::cuda {
namespace {
namespace entry {

CUresult describe_error(CUresult /*code*/, const char** text) {
  *text = "an error of the simulated driver";
  return CUDA_SUCCESS;
}

CUresult release_nothing() { return CUDA_SUCCESS; }

CUresult device_uuid(CUuuid* uuid, CUdevice device) {
  CALL { *uuid = {{static_cast<char>(machine.primary(device).device)}}; };
}

CUresult device_of_context(CUdevice* device, Context* context) {
  CALL { *device = (context ? *context : machine.current()).device; };
}

CUresult memory_info(size_t* free, size_t* total) {
  CALL { *free = *total = size_t{1} << 30; };
}

CUresult priority_range(int* least, int* greatest) {
  CALL {
    if (least) *least = 0;
    if (greatest) *greatest = -1;
  };
}

CUresult create_stream(void** stream, unsigned flags) {
  CALL {
    *stream = &machine.create_stream(machine.current(), flags != CU_STREAM_NON_BLOCKING, true);
  };
}

CUresult contexts_of_stream(void* stream, Context** context, Context** green) {
  CALL {
    *context = machine.stream(stream).context;
    if (green) *green = (*context)->green ? *context : nullptr;
  };
}

}  // namespace entry

const Symbol symbols[] = {
    UNTYPED(cuCtxGetDevice, device_of_context, 13000),
    UNTYPED(cuCtxGetStreamPriorityRange, priority_range, 0),
    UNTYPED(cuDeviceGetUuid, device_uuid, 0),
    UNTYPED(cuDevicePrimaryCtxRelease, release_nothing, 0),
    UNTYPED(cuGetErrorName, describe_error, 0),
    UNTYPED(cuGetErrorString, describe_error, 0),
    UNTYPED(cuMemGetInfo, memory_info, 0),
    UNTYPED(cuStreamCreate, create_stream, 0),
    UNTYPED(cuStreamGetCtx, contexts_of_stream, 12050),
};

}  // namespace

std::span<const Symbol> binding_symbols() { return symbols; }

}  // namespace sim::cuda
