#pragma once

#include <future>

#include "tests/support/checks.hpp"
#include "tests/sycl/workload.hpp"

namespace test {

// Context 0 or 1 on the CPU device. They are shared, since each compiles the kernel for itself.
const sycl::context& shared_context(int which = 0);

// In-order, or out-of-order in the run that sets TEST_SYCL_OUT_OF_ORDER.
class Queue {
 public:
  explicit Queue(const sycl::context& context = shared_context());
  ~Queue();

  sycl::queue* get() { return &queue_; }
  sycl::queue* operator->() { return &queue_; }

  // Takes at least half of `ns`.
  sycl::event launch(int64_t ns) { return spin(queue_, result_, ns); }
  void hold();
  void release() { holding_ = {}; }

 private:
  sycl::queue queue_;
  uint32_t* result_;
  std::promise<void> holding_;
};

}  // namespace test
