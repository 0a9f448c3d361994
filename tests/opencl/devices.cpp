// Run with both PoCL and rusticl installed. rusticl 22.3 reports made-up timestamps.
#include <algorithm>

#include "tests/opencl/listed.hpp"
#include "tests/opencl/runtime.hpp"

using namespace test;
using namespace test::opencl;

namespace {

gpt_device_info entry_of(const char* platform) {
  const auto entries = listed_devices();
  const auto found = std::ranges::find_if(entries, [&](const gpt_device_info& entry) {
    return std::string_view(entry.runtime).starts_with(platform);
  });
  REQUIRE(found != entries.end());
  return *found;
}

Context& clockless_rusticl() {
  Context* const context = shared_context(rusticl);
  if (!context) skip_for_missing_runtime("no rusticl device (Debian: mesa-opencl-icd)");
  size_t resolution_ns = 0;
  check(clGetDeviceInfo(context->device(), CL_DEVICE_PROFILING_TIMER_RESOLUTION,
                        sizeof resolution_ns, &resolution_ns, nullptr),
        "clGetDeviceInfo");
  if (resolution_ns != 0) SKIP("this release of rusticl has a real clock");
  return *context;
}

}  // namespace

TEST_CASE("a device is listed under a name that its queues accept", "[devices]") {
  const Queue queue(context_under_test());
  const gpt_device_info entry = entry_of(pocl);
  CHECK(entry.status == GPT_OK);
  CHECK(entry.is_gpu == 0);
  CHECK(std::string_view(entry.device).starts_with("opencl:"));
  CHECK(std::string(Timer(entry.device, queue.get()).info().device_name) == entry.name);

  gpt_timer refused{};
  REQUIRE_ERROR(gpt_timer_create("opencl:999", queue.get(), &refused), GPT_ERROR_NO_DEVICE,
                "there is no opencl:999");
}

TEST_CASE("the name of another device than the queue's is refused", "[devices]") {
  clockless_rusticl();
  const Queue queue(context_under_test());
  gpt_timer refused{};
  REQUIRE_ERROR(gpt_timer_create(entry_of(rusticl).device, queue.get(), &refused),
                GPT_ERROR_DEVICE_MISMATCH, "the queue decides");
}

TEST_CASE("rusticl's made-up timestamps are refused, and the list says so", "[devices]") {
  const Queue queue(clockless_rusticl());
  gpt_timer refused{};
  REQUIRE_ERROR(gpt_timer_create("opencl", queue.get(), &refused), GPT_ERROR_UNRELIABLE_DEVICE,
                "reports false timestamps (marker: ");
  const gpt_device_info entry = entry_of(rusticl);
  CHECK(entry.status == GPT_ERROR_UNRELIABLE_DEVICE);
  CHECK(std::string_view(entry.reason).find("made up") != std::string_view::npos);
}
