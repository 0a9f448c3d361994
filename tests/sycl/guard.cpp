// This program is not linked to SYCL. Each case runs alone, in its own environment.
#include <dlfcn.h>

#include <string>
#include <vector>

#include "tests/support/checks.hpp"

using namespace test;

namespace {

gpt_status create_on_a_made_up_queue() {
  std::vector<char> not_a_queue(64, 0x55);
  gpt_timer timer{};
  return gpt_timer_create("sycl", not_a_queue.data(), &timer);
}

gpt_status check(const char* device) {
  gpt_check_result result{};
  result.size = sizeof result;
  return gpt_check(device, &result);
}

}  // namespace

TEST_CASE("a process with another major version gets an error, not a crash", "[other_version]") {
  REQUIRE(dlopen(OTHER_RUNTIME, RTLD_NOW | RTLD_GLOBAL));
  REQUIRE_ERROR(create_on_a_made_up_queue(), GPT_ERROR_BACKEND_UNAVAILABLE, "libsycl.so.99");
  REQUIRE_ERROR(check("sycl"), GPT_ERROR_BACKEND_UNAVAILABLE, "GPUTIMER_SYCL_ROOT");
}

TEST_CASE("a process with no SYCL can check a device, until it loads another", "[own_stream]") {
  REQUIRE_ERROR(create_on_a_made_up_queue(), GPT_ERROR_INVALID_ARGUMENT, "has not loaded");
  const gpt_status status = check("sycl:0");
  if (status == GPT_ERROR_NO_DEVICE) skip_for_missing_runtime(gpt_last_error());
  REQUIRE_OK(status);
  REQUIRE(dlopen(OTHER_RUNTIME, RTLD_NOW));
  REQUIRE_ERROR(create_on_a_made_up_queue(), GPT_ERROR_BACKEND_UNAVAILABLE, "libsycl.so.99");
}

TEST_CASE("without libsycl, the error says what to install", "[no_runtime]") {
  REQUIRE_ERROR(check("sycl"), GPT_ERROR_BACKEND_UNAVAILABLE, "intel-sycl-rt");
}

TEST_CASE("without a device, the error says what to install", "[no_device]") {
  REQUIRE_ERROR(check("sycl"), GPT_ERROR_NO_DEVICE, "intel-opencl-rt");
}
