// OpenCL as an application uses it, for tests and benchmarks: link `opencl_workload`.
// It needs neither Catch2 nor gputimer, and throws std::runtime_error when a call fails.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>

namespace test::opencl {

// Parts of platforms' names.
inline constexpr const char* pocl = "Portable Computing Language";
inline constexpr const char* intel = "Intel(R) OpenCL";
inline constexpr const char* rusticl = "rusticl";

inline constexpr cl_command_queue_properties in_order = CL_QUEUE_PROFILING_ENABLE;
inline constexpr cl_command_queue_properties out_of_order =
    CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

void check(cl_int code, const char* call);

// The first device of the platform whose name contains `platform`; null if there is none.
cl_device_id find_device(const std::string& platform = pocl);

struct Release {
  void operator()(cl_command_queue queue) const { clReleaseCommandQueue(queue); }
  void operator()(cl_context context) const { clReleaseContext(context); }
  void operator()(cl_event event) const { clReleaseEvent(event); }
  void operator()(cl_kernel kernel) const { clReleaseKernel(kernel); }
  void operator()(cl_mem buffer) const { clReleaseMemObject(buffer); }
  void operator()(cl_program program) const { clReleaseProgram(program); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;
using Event = Owned<cl_event>;

// Waits for the command, and gives the time between its own stamps.
int64_t own_ns(cl_event event);

// A context, with a kernel that is compiled and calibrated at its first launch. That is slow, so
// share one context between test cases.
class Context {
 public:
  explicit Context(cl_device_id device);
  ~Context();
  [[nodiscard]] cl_context get() const { return context_.get(); }
  [[nodiscard]] cl_device_id device() const { return device_; }

  // Queues a kernel of one work item that runs for about `ns`, or longer on a busy machine.
  // Any thread may call it.
  Event launch(cl_command_queue queue, int64_t ns);

 private:
  class Spinner;
  cl_device_id device_;
  Owned<cl_context> context_;
  std::unique_ptr<Spinner> spinner_;
};

// The process's one context on a platform, never destroyed; null if there is no such device.
Context* shared_context(const std::string& platform = pocl);

// The destructor ends a hold and waits for the work.
class Queue {
 public:
  explicit Queue(Context& context, cl_command_queue_properties properties = in_order);
  ~Queue();
  [[nodiscard]] cl_command_queue get() const { return queue_.get(); }

  Event launch(int64_t ns) { return context_.launch(get(), ns); }
  [[nodiscard]] Event marker() const;
  void finish() const { check(clFinish(get()), "clFinish"); }

  // Holds back whatever is queued from now on. Any thread may release it.
  void hold();
  void release();

 private:
  Context& context_;
  Owned<cl_command_queue> queue_;
  Event gate_;
};

}  // namespace test::opencl
