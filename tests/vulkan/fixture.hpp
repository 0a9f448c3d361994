#pragma once

#include <memory>
#include <string>

#include "tests/support/checks.hpp"
#include "tests/vulkan/shim.hpp"

namespace test {

using example::Gpu;
using example::must;

// A device under the validation layer, whose complaints fail the test case.
class CheckedGpu {
 public:
  explicit CheckedGpu(bool validated = true);
  ~CheckedGpu();
  Gpu* operator->() const { return gpu_.get(); }

  // A new command buffer that is being recorded.
  [[nodiscard]] VkCommandBuffer begin() const;
  // Ends and submits a command buffer, and waits for it.
  void run(VkCommandBuffer commands) const;

 private:
  std::unique_ptr<Gpu> gpu_;
};

// The same with a shim, and a target that goes through it.
template <bool Validated>
struct VulkanFixture {
  Shim shim;
  const CheckedGpu gpu{Validated};
  gpt_vulkan_target target = Shim::wrap(gpu->target());

  // Records the points around a dispatch.
  void record(VkCommandBuffer commands, gpt_point start, gpt_point stop) const {
    REQUIRE_OK(gpt_record_on(start, commands));
    gpu->dispatch(commands, 1);
    REQUIRE_OK(gpt_record_on(stop, commands));
  }
};

// Requires that the device reached the point between these two host times.
void require_reached_between(gpt_point point, int64_t before_ns, int64_t after_ns);

}  // namespace test

#define VULKAN_CASE(name) TEST_CASE_METHOD(test::VulkanFixture<true>, name, "[vulkan]")
// For long runs, which the layer would slow down many times over.
#define UNVALIDATED_VULKAN_CASE(name) TEST_CASE_METHOD(test::VulkanFixture<false>, name, "[long]")
