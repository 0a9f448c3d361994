// The two ways to hold a SYCL queue that need no device compiler.
#pragma once

#include <atomic>
#include <memory>

#include "core/backends/sycl/opencl_calls.hpp"

namespace gpt::backend::dpcpp {

struct QueueGate : Gate {
  virtual ~QueueGate() = default;
  virtual void close(sycl::queue& queue) = 0;
  virtual void open() noexcept = 0;
};

// Works on every SYCL backend. DPC++ keeps later commands to itself until the task has run.
class HostTaskGate final : public QueueGate {
 public:
  void close(sycl::queue& queue) override {
    queue.submit([&](sycl::handler& handler) {
      handler.host_task([is_open = is_open_] { is_open->wait(false); });
    });
  }

  void open() noexcept override {
    // A copy, since the owner may release the gate as soon as it is open.
    const auto is_open = is_open_;
    is_open->store(true);
    is_open->notify_all();
  }

 private:
  std::shared_ptr<std::atomic<bool>> is_open_ = std::make_shared<std::atomic<bool>>(false);
};

// Where SYCL runs on OpenCL. The driver itself holds the commands back.
class UserEventGate final : public QueueGate {
 public:
  UserEventGate(const OpenClCalls& cl, const sycl::context& context) : cl_(cl) {
    cl_context native = sycl::get_native<sycl::backend::opencl>(context);
    event_ = cl.create_user_event(native, nullptr);
    cl.release_context(native);
    if (!event_) throw std::bad_alloc();
  }
  ~UserEventGate() override { cl_.release_event(event_); }

  void close(sycl::queue& queue) override {
    queue.ext_oneapi_submit_barrier(
        {sycl::make_event<sycl::backend::opencl>({event_}, queue.get_context())});
  }

  void open() noexcept override { cl_.set_user_event_status(event_, CL_COMPLETE); }

 private:
  const OpenClCalls& cl_;
  cl_event event_;
};

// A host task will not do on an out-of-order queue: queue::memset and queue::memcpy overtake a
// barrier that waits for one, so that 3 us was read around a 23 us command.
inline Result create_gate_for(const sycl::queue& queue, Gate** out) {
  if (queue.is_in_order()) {
    *out = new HostTaskGate;
    return ok;
  }
  const OpenClCalls* const cl = OpenClCalls::of(queue);
  if (!cl) return unsupported;
  *out = new UserEventGate(*cl, queue.get_context());
  return ok;
}

}  // namespace gpt::backend::dpcpp
