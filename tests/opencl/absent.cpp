// This program is not linked to OpenCL. Each case runs alone, in its own environment.
#include "tests/opencl/listed.hpp"

using namespace test;

namespace {

void require_absent(gpt_status status, std::string_view cause, std::string_view cure) {
  const auto entries = opencl::listed_devices();
  REQUIRE(entries.size() == 1);
  const std::string_view reason = entries[0].reason;
  INFO(reason);
  CHECK(entries[0].status == status);
  CHECK(reason.find(cause) != std::string_view::npos);
  CHECK(reason.find(cure) != std::string_view::npos);
}

}  // namespace

TEST_CASE("without a loader, the list says what to install", "[no_loader]") {
  require_absent(GPT_ERROR_BACKEND_UNAVAILABLE, "libOpenCL.so.1", "ocl-icd-libopencl1");
}

TEST_CASE("without a driver, the list says what to install", "[no_driver]") {
  require_absent(GPT_ERROR_NO_DEVICE, "finds no driver", "pocl-opencl-icd");
}
