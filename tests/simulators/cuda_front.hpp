// What the parts of the simulated libcuda share.
#pragma once

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop
#include <cudaTypedefs.h>

#include <span>
#include <string_view>

#include "tests/simulators/calls.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CALL_AS(kind) \
  return CallSite{__func__, Call::kind} | [&]([[maybe_unused]] Machine & machine)
// NOLINTEND(bugprone-macro-parentheses)
#define CALL CALL_AS(plain)

// The header's macros give most of these functions a _v2, which is not part of the counted name.
#undef cuCtxCreate
#undef cuCtxDestroy
#undef cuCtxPopCurrent
#undef cuCtxPushCurrent
#undef cuDevicePrimaryCtxReset
#undef cuEventDestroy
#undef cuEventElapsedTime
#undef cuGetProcAddress
#undef cuMemAlloc
#undef cuMemFree
#undef cuMemHostGetDevicePointer
#undef cuMemsetD8Async
#undef cuStreamBeginCapture
#undef cuStreamDestroy
#undef cuStreamGetCaptureInfo
#undef cuStreamWaitValue32

namespace sim::cuda {

struct CallSite {
  const char* name;
  Call kind;

  template <class Body>
  CUresult operator|(Body body) const {
    return static_cast<CUresult>(vendor_call(name, kind, body));
  }
};

inline Event& current_event(Machine& machine, CUevent handle) {
  Event& event = machine.event(handle);
  require(event.context == &machine.current(), invalid_handle);
  return event;
}

inline Stream& current_stream(Machine& machine, CUstream handle) {
  Stream& stream = machine.stream(handle);
  require(stream.context == &machine.current(), invalid_handle);
  return stream;
}

// A signature serves from `since` until the version that replaced it, if one has.
struct Symbol {
  std::string_view name;
  void* address;
  int since;
  int replaced_in;
};

#define SYMBOL_UNTIL(name, since, until) \
  Symbol { #name, reinterpret_cast < void*>(PFN_##name##_v##since{entry::name}), since, until }
#define SYMBOL(name, since) SYMBOL_UNTIL(name, since, INT32_MAX)
// For a function that older headers have no type for.
#define UNTYPED(name, function, since) \
  Symbol { #name, reinterpret_cast < void*>(entry::function), since, INT32_MAX }

std::span<const Symbol> application_symbols();
std::span<const Symbol> binding_symbols();

}  // namespace sim::cuda
