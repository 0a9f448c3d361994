#include "tests/opencl/shim.hpp"

#include <dlfcn.h>

#include <map>
#include <mutex>
#include <utility>

#define REAL(name)                                                                         \
  ([] {                                                                                    \
    static const auto real = reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name)); \
    return real;                                                                           \
  }())

namespace test::opencl::shim {
namespace {

struct Object {
  cl_context context = nullptr;
  int references = 0;
};

struct State {
  Faults faults;
  std::map<cl_command_queue, cl_event> unflushed;
  // With markers_borrow_stamps. Each holds a reference to the fill's event.
  std::map<cl_command_queue, cl_event> last_fills;
  std::map<cl_event, cl_event> lenders;
  std::mutex objects_mutex;
  std::map<const void*, Object> objects;
};

State& state = *new State;

cl_int refusal(const char* call) { return state.faults.refuse ? state.faults.refuse(call) : 0; }

void count_new(const void* object, cl_context context) {
  const std::lock_guard guard(state.objects_mutex);
  if (object) state.objects[object] = {context, 1};
}

void count(const void* object, int change) {
  const std::lock_guard guard(state.objects_mutex);
  // A use after the last release ends the test here.
  if ((state.objects.at(object).references += change) == 0) state.objects.erase(object);
}

cl_context context_of(cl_command_queue queue) {
  const std::lock_guard guard(state.objects_mutex);
  return state.objects.at(queue).context;
}

void hold_until_flush(cl_command_queue queue) {
  if (!state.faults.wait_for_flush || state.unflushed.contains(queue)) return;
  cl_event gate = REAL(clCreateUserEvent)(context_of(queue), nullptr);
  REAL(clEnqueueBarrierWithWaitList)(queue, 1, &gate, nullptr);
  state.unflushed[queue] = gate;
}

void note_for_borrowing(std::string_view call, cl_command_queue queue, cl_event event) {
  if (const auto old = state.lenders.extract(event)) REAL(clReleaseEvent)(old.mapped());
  const auto last = state.last_fills.extract(queue);
  if (call == "clEnqueueFillBuffer") {
    if (last) REAL(clReleaseEvent)(last.mapped());
    REAL(clRetainEvent)(state.last_fills[queue] = event);
  } else if (last) {
    state.lenders[event] = last.mapped();
  }
}

void flush(cl_command_queue queue) {
  if (const auto last = state.last_fills.extract(queue)) REAL(clReleaseEvent)(last.mapped());
  if (const auto entry = state.unflushed.extract(queue)) {
    clSetUserEventStatus(entry.mapped(), CL_COMPLETE);
    REAL(clReleaseEvent)(entry.mapped());
  }
}

void flush_all() {
  while (!state.unflushed.empty()) flush(state.unflushed.begin()->first);
}

template <class Call>
cl_int pass(const char* name, Call call) {
  const cl_int refused = refusal(name);
  return refused ? refused : call();
}

template <class Call>
auto create(const char* name, cl_context context, cl_int* code, Call call) -> decltype(call()) {
  if (const cl_int refused = refusal(name)) {
    *code = refused;
    return nullptr;
  }
  const auto object = call();
  count_new(object, context ? context : reinterpret_cast<cl_context>(object));
  return object;
}

template <class Call>
cl_int enqueue(const char* name, cl_command_queue queue, cl_event* event, Call call) {
  return pass(name, [&] {
    hold_until_flush(queue);
    const cl_int code = call();
    if (code == CL_SUCCESS && event) count_new(*event, context_of(queue));
    if (code == CL_SUCCESS && event && state.faults.markers_borrow_stamps)
      note_for_borrowing(name, queue, *event);
    return code;
  });
}

cl_ulong distorted(cl_event event, cl_profiling_info which, cl_ulong value) {
  Reading reading{.which = which, .value = value};
  const auto read = [event](cl_profiling_info stamp, cl_ulong* out) {
    REAL(clGetEventProfilingInfo)(event, stamp, sizeof *out, out, nullptr);
  };
  REAL(clGetEventInfo)
  (event, CL_EVENT_COMMAND_TYPE, sizeof reading.command, &reading.command, nullptr);
  read(CL_PROFILING_COMMAND_QUEUED, &reading.queued);
  read(CL_PROFILING_COMMAND_START, &reading.start);
  read(CL_PROFILING_COMMAND_END, &reading.end);
  return state.faults.stamp(reading);
}

}  // namespace

Injection::Injection(Faults faults) { state.faults = std::move(faults); }

Injection::~Injection() {
  state.faults = {};
  for (const auto& [marker, fill] : std::exchange(state.lenders, {})) REAL(clReleaseEvent)(fill);
  while (!state.last_fills.empty()) flush(state.last_fills.begin()->first);
  flush_all();
}

int references(const void* object) {
  const std::lock_guard guard(state.objects_mutex);
  const auto found = state.objects.find(object);
  return found == state.objects.end() ? 0 : found->second.references;
}

int references_within(cl_context context) {
  const std::lock_guard guard(state.objects_mutex);
  int total = 0;
  for (const auto& [address, object] : state.objects) {
    if (!context || object.context == context) total += object.references;
  }
  return total;
}

}  // namespace test::opencl::shim

using namespace test::opencl::shim;

// The parameters have other names than in the Khronos header.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
#pragma GCC visibility push(default)

#define QUERY(name, Handle)                                                                        \
  cl_int name(Handle object, cl_uint what, size_t size, void* answer, size_t* used) {              \
    const cl_int code = pass(#name, [&] { return REAL(name)(object, what, size, answer, used); }); \
    if (code == CL_SUCCESS && answer && state.faults.rewrite) state.faults.rewrite(what, answer);  \
    return code;                                                                                   \
  }
QUERY(clGetCommandQueueInfo, cl_command_queue)
QUERY(clGetContextInfo, cl_context)
QUERY(clGetDeviceInfo, cl_device_id)
QUERY(clGetEventInfo, cl_event)
QUERY(clGetPlatformInfo, cl_platform_id)

#define COUNTED(Kind, Handle)                          \
  cl_int clRetain##Kind(Handle object) {               \
    return pass("clRetain" #Kind, [&] {                \
      count(object, 1);                                \
      return REAL(clRetain##Kind)(object);             \
    });                                                \
  }                                                    \
  cl_int clRelease##Kind(Handle object) {              \
    flush(reinterpret_cast<cl_command_queue>(object)); \
    count(object, -1);                                 \
    return REAL(clRelease##Kind)(object);              \
  }
COUNTED(CommandQueue, cl_command_queue)
COUNTED(Context, cl_context)
COUNTED(Event, cl_event)
COUNTED(MemObject, cl_mem)

#define MARK(name)                                                                              \
  cl_int name(cl_command_queue queue, cl_uint waits, const cl_event* list, cl_event* event) {   \
    return enqueue(#name, queue, event, [&] { return REAL(name)(queue, waits, list, event); }); \
  }
MARK(clEnqueueBarrierWithWaitList)
MARK(clEnqueueMarkerWithWaitList)

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t width,
                           size_t offset, size_t size, cl_uint waits, const cl_event* list,
                           cl_event* event) {
  return enqueue(__func__, queue, event, [&] {
    return REAL(clEnqueueFillBuffer)(queue, buffer, pattern, width, offset, size, waits, list,
                                     event);
  });
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local,
                              cl_uint waits, const cl_event* list, cl_event* event) {
  return enqueue(__func__, queue, event, [&] {
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits,
                                        list, event);
  });
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint device_count,
                           const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* code) {
  return create(__func__, nullptr, code, [&] {
    return REAL(clCreateContext)(properties, device_count, devices, notify, data, code);
  });
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* code) {
  return create(__func__, context, code,
                [&] { return REAL(clCreateCommandQueue)(context, device, properties, code); });
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                      cl_int* code) {
  return create(__func__, context, code,
                [&] { return REAL(clCreateBuffer)(context, flags, size, host, code); });
}

cl_event clCreateUserEvent(cl_context context, cl_int* code) {
  return create(__func__, context, code, [&] { return REAL(clCreateUserEvent)(context, code); });
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* found) {
  return pass(__func__, [&] { return REAL(clGetPlatformIDs)(room, platforms, found); });
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id* devices, cl_uint* found) {
  return pass(__func__, [&] { return REAL(clGetDeviceIDs)(platform, type, room, devices, found); });
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info which, size_t size, void* answer,
                               size_t* used) {
  if (state.lenders.contains(event)) event = state.lenders.at(event);
  const cl_int code = pass(
      __func__, [&] { return REAL(clGetEventProfilingInfo)(event, which, size, answer, used); });
  auto* const stamp = static_cast<cl_ulong*>(answer);
  if (code == CL_SUCCESS && state.faults.stamp) *stamp = distorted(event, which, *stamp);
  return code;
}

cl_int clFlush(cl_command_queue queue) {
  return pass(__func__, [&] {
    flush(queue);
    return REAL(clFlush)(queue);
  });
}

cl_int clFinish(cl_command_queue queue) {
  flush(queue);
  return REAL(clFinish)(queue);
}

cl_int clWaitForEvents(cl_uint waits, const cl_event* list) {
  return pass(__func__, [&] {
    flush_all();
    return REAL(clWaitForEvents)(waits, list);
  });
}

#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name, bugprone-macro-parentheses)
