// The OpenCL 1.2 calls that the module makes, their errors, and owners for their objects.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <type_traits>

#include "core/backends/support.hpp"

namespace gpt::opencl {

using backend::error;
using backend::ok;
using backend::Result;

#define GPT_OPENCL_CALLS(X)       \
  X(clCreateBuffer)               \
  X(clCreateCommandQueue)         \
  X(clCreateContext)              \
  X(clCreateUserEvent)            \
  X(clEnqueueBarrierWithWaitList) \
  X(clEnqueueFillBuffer)          \
  X(clEnqueueMarkerWithWaitList)  \
  X(clFlush)                      \
  X(clGetCommandQueueInfo)        \
  X(clGetContextInfo)             \
  X(clGetDeviceIDs)               \
  X(clGetDeviceInfo)              \
  X(clGetEventInfo)               \
  X(clGetEventProfilingInfo)      \
  X(clGetPlatformIDs)             \
  X(clGetPlatformInfo)            \
  X(clReleaseCommandQueue)        \
  X(clReleaseContext)             \
  X(clReleaseEvent)               \
  X(clReleaseMemObject)           \
  X(clRetainCommandQueue)         \
  X(clRetainContext)              \
  X(clRetainEvent)                \
  X(clSetUserEventStatus)         \
  X(clWaitForEvents)

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define GPT_DECLARE(name) decltype(&::name) name = nullptr;
  GPT_OPENCL_CALLS(GPT_DECLARE)
#undef GPT_DECLARE
};

// Usable once load_api has succeeded.
extern Api api;
Result load_api() noexcept;

Result failure(const char* call, cl_int code) noexcept;

inline Result checked(const char* call, cl_int code) noexcept {
  return code == CL_SUCCESS ? ok : failure(call, code);
}

// Makes a call that returns its error code, and gives a Result.
#define GPT_CL(name, ...) ::gpt::opencl::checked(#name, ::gpt::opencl::api.name(__VA_ARGS__))

// The same for a clGet...Info call whose answer has a fixed size.
#define GPT_CL_QUERY(name, object, what, out) \
  GPT_CL(name, object, what, ::gpt::opencl::answer_size<decltype(out)>, out, nullptr)

template <class Pointer>
inline constexpr size_t answer_size = sizeof(std::remove_pointer_t<Pointer>[1]);

struct Release {
  void operator()(cl_command_queue queue) const noexcept { api.clReleaseCommandQueue(queue); }
  void operator()(cl_context context) const noexcept { api.clReleaseContext(context); }
  void operator()(cl_event event) const noexcept { api.clReleaseEvent(event); }
  void operator()(cl_mem buffer) const noexcept { api.clReleaseMemObject(buffer); }
};

// One reference to an OpenCL object.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

// Makes a call that returns an object, and gives it to the Owned `owner`.
#define GPT_CL_CREATE(owner, name, ...) \
  ::gpt::opencl::create(owner, #name, ::gpt::opencl::api.name, __VA_ARGS__)

template <class Owner, class Function, class... Arguments>
Result create(Owner& owner, const char* call, Function function, Arguments... arguments) noexcept {
  cl_int code = CL_SUCCESS;
  const auto object = function(arguments..., &code);
  GPT_TRY(checked(call, code));
  owner.reset(object);
  return ok;
}

// A finished command's own stamps, or an error if they cannot be true.
struct Span {
  cl_ulong start = 0;
  cl_ulong end = 0;
};
Result read_span(cl_event event, Span* out) noexcept;

}  // namespace gpt::opencl
