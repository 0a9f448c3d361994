#include "tests/vulkan/fixture.hpp"

#include <cstdlib>
#include <mutex>
#include <stdexcept>
#include <utility>

namespace test {
namespace {

std::mutex complaints_mutex;
std::string complaints;

VkBool32 note_complaint(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                        VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                        const VkDebugUtilsMessengerCallbackDataEXT* data, void* /*user*/) {
  const std::lock_guard guard(complaints_mutex);
  complaints.append(data->pMessage).append("\n");
  return VK_FALSE;
}

}  // namespace

CheckedGpu::CheckedGpu(bool validated) {
  // A machine with a GPU may lack the layer.
  if (std::getenv("TEST_VULKAN_UNVALIDATED")) validated = false;
  try {
    gpu_ = std::make_unique<Gpu>(validated ? note_complaint : nullptr);
  } catch (const std::runtime_error& error) {
    skip_for_missing_runtime(std::string(error.what()) +
                             "; install mesa-vulkan-drivers and vulkan-validationlayers");
  }
}

// The device goes first, since that is when the layer reports leaks.
CheckedGpu::~CheckedGpu() {
  gpu_.reset();
  const std::string said = std::exchange(complaints, {});
  INFO(said.substr(0, 2000));
  CHECK(said.empty());
}

VkCommandBuffer CheckedGpu::begin() const {
  VkCommandBuffer commands = gpu_->allocate();
  Gpu::begin(commands);
  return commands;
}

void CheckedGpu::run(VkCommandBuffer commands) const {
  must(vkEndCommandBuffer(commands));
  gpu_->submit(commands);
  must(vkQueueWaitIdle(gpu_->queue));
}

void require_reached_between(gpt_point point, int64_t before_ns, int64_t after_ns) {
  int64_t ns = 0;
  int64_t error_ns = 0;
  REQUIRE_OK(gpt_timestamp_ns(point, &ns, &error_ns));
  REQUIRE(ns + error_ns >= before_ns);
  REQUIRE(ns - error_ns <= after_ns);
}

}  // namespace test
