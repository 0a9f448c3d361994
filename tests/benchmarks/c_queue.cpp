#include "tests/benchmarks/c_loops.h"
#include "tests/opencl/workload.hpp"

void* c_opencl_queue() {
  static const auto* const queue = new test::opencl::Queue(*test::opencl::shared_context());
  return queue->get();
}
