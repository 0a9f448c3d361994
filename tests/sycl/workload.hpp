// A real kernel. Only workload.cpp needs the SYCL compiler.
#pragma once

#include <cstdint>
#include <sycl/sycl.hpp>

namespace test {

// Each step waits five cycles or more for the one before, so on no processor does it take under
// half a nanosecond. `result` is device memory.
[[gnu::visibility("default")]] sycl::event spin(sycl::queue& queue, uint32_t* result,
                                                int64_t steps);

inline int64_t own_ns(const sycl::event& event) {
  namespace profiling = sycl::info::event_profiling;
  return static_cast<int64_t>(event.get_profiling_info<profiling::command_end>() -
                              event.get_profiling_info<profiling::command_start>());
}

}  // namespace test
