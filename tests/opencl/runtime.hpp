// The runtime under test, which ctest chooses through the environment.
#pragma once

#include <cstdlib>

#include "tests/opencl/workload.hpp"
#include "tests/support/checks.hpp"

namespace test::opencl {

inline Context& context_under_test() {
  const char* const chosen = std::getenv("TEST_OPENCL_PLATFORM");
  const std::string platform = chosen ? chosen : pocl;
  Context* const context = shared_context(platform);
  if (!context) skip_for_missing_runtime("there is no OpenCL device of \"" + platform + '"');
  return *context;
}

inline cl_command_queue_properties order_under_test() {
  return std::getenv("TEST_OPENCL_OUT_OF_ORDER") ? out_of_order : in_order;
}

}  // namespace test::opencl
