#include "workload.hpp"

sycl::event test::spin(sycl::queue& queue, uint32_t* result, int64_t steps) {
  return queue.single_task([=] {
    uint32_t value = 1;
    for (int64_t step = 0; step < steps; ++step) value = (value ^ (value >> 15)) * 2246822519U;
    *result = value;
  });
}
