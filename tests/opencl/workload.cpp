#include "tests/opencl/workload.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <stdexcept>
#include <vector>

namespace test::opencl {
namespace {

// Each step needs the one before, so the compiler can neither shorten nor vectorize the loop.
const char* spin_source = R"(
  kernel void spin(global uint* out, ulong steps) {
    uint x = 1;
    for (ulong i = 0; i < steps; ++i) x = (x ^ (x >> 7)) * 2654435761u + 1;
    *out = x;
  })";

template <class Function, class... Arguments>
auto create(const char* call, Function function, Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  const auto object = function(arguments..., &code);
  check(code, call);
  return Owned<std::remove_const_t<decltype(object)>>(object);
}

#define CREATE(function, ...) create(#function, function, __VA_ARGS__)
#define CALL(function, ...) check(function(__VA_ARGS__), #function)

}  // namespace

void check(cl_int code, const char* call) {
  if (code != CL_SUCCESS) {
    throw std::runtime_error(std::string(call) + " failed with " + std::to_string(code));
  }
}

cl_device_id find_device(const std::string& platform) {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS) return nullptr;
  std::vector<cl_platform_id> platforms(count);
  CALL(clGetPlatformIDs, count, platforms.data(), nullptr);
  for (cl_platform_id candidate : platforms) {
    char name[256] = "";
    cl_device_id device = nullptr;
    CALL(clGetPlatformInfo, candidate, CL_PLATFORM_NAME, sizeof name, name, nullptr);
    if (std::string(name).find(platform) != std::string::npos &&
        clGetDeviceIDs(candidate, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) == CL_SUCCESS) {
      return device;
    }
  }
  return nullptr;
}

int64_t own_ns(cl_event event) {
  cl_ulong start = 0;
  cl_ulong end = 0;
  CALL(clWaitForEvents, 1, &event);
  CALL(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
  CALL(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
  return static_cast<int64_t>(end - start);
}

class Context::Spinner {
 public:
  Event launch(Context& context, cl_command_queue queue, int64_t ns) {
    const std::lock_guard guard(mutex_);
    if (!kernel_) prepare(context);
    return run(queue, static_cast<cl_ulong>(static_cast<double>(ns) * steps_per_ns_));
  }

 private:
  void prepare(Context& context) {
    const auto program = CREATE(clCreateProgramWithSource, context.get(), 1, &spin_source, nullptr);
    CALL(clBuildProgram, program.get(), 0, nullptr, "", nullptr, nullptr);
    kernel_ = CREATE(clCreateKernel, program.get(), "spin");
    out_ = CREATE(clCreateBuffer, context.get(), CL_MEM_WRITE_ONLY, sizeof(cl_uint), nullptr);
    cl_mem out = out_.get();
    CALL(clSetKernelArg, kernel_.get(), 0, sizeof(cl_mem), &out);

    // Load can only slow a run down, so the fastest of many short ones gives the device's speed.
    constexpr cl_ulong steps = 100'000;
    const Queue queue(context);
    int64_t least_ns = INT64_MAX;
    for (int round = 0; round < 30; ++round) {
      least_ns = std::min(least_ns, own_ns(run(queue.get(), steps).get()));
    }
    steps_per_ns_ = steps / static_cast<double>(least_ns);
  }

  Event run(cl_command_queue queue, cl_ulong steps) {
    const size_t one = 1;
    cl_event event = nullptr;
    CALL(clSetKernelArg, kernel_.get(), 1, sizeof steps, &steps);
    CALL(clEnqueueNDRangeKernel, queue, kernel_.get(), 1, nullptr, &one, &one, 0, nullptr, &event);
    return Event(event);
  }

  std::mutex mutex_;
  Owned<cl_kernel> kernel_;
  Owned<cl_mem> out_;
  double steps_per_ns_ = 0;
};

Context::Context(cl_device_id device)
    : device_(device),
      context_(CREATE(clCreateContext, nullptr, 1, &device, nullptr, nullptr)),
      spinner_(std::make_unique<Spinner>()) {}

Context::~Context() = default;

Event Context::launch(cl_command_queue queue, int64_t ns) {
  return spinner_->launch(*this, queue, ns);
}

Context* shared_context(const std::string& platform) {
  static auto& contexts = *new std::map<std::string, Context>;
  cl_device_id device = find_device(platform);
  return device ? &contexts.try_emplace(platform, device).first->second : nullptr;
}

Queue::Queue(Context& context, cl_command_queue_properties properties)
    : context_(context),
      queue_(CREATE(clCreateCommandQueue, context.get(), context.device(), properties)) {}

Queue::~Queue() {
  if (gate_) clSetUserEventStatus(gate_.get(), CL_COMPLETE);
  clFinish(get());
}

Event Queue::marker() const {
  cl_event event = nullptr;
  CALL(clEnqueueMarkerWithWaitList, get(), 0, nullptr, &event);
  return Event(event);
}

void Queue::hold() {
  gate_ = CREATE(clCreateUserEvent, context_.get());
  cl_event gate = gate_.get();
  CALL(clEnqueueBarrierWithWaitList, get(), 1, &gate, nullptr);
}

void Queue::release() {
  const Event gate = std::move(gate_);
  CALL(clSetUserEventStatus, gate.get(), CL_COMPLETE);
}

}  // namespace test::opencl
