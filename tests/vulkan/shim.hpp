// Stands between the module and the Vulkan loader, to count calls, fail them, and give lavapipe
// the clock of another device.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <set>
#include <string>

#include "examples/vulkan/gpu.hpp"

namespace test {

struct Shim {
  Shim();
  ~Shim();

  // A target whose calls go through the shim. There is one shim at a time.
  [[nodiscard]] static gpt_vulkan_target wrap(gpt_vulkan_target target);

  float period_ns = 1;
  uint32_t valid_bits = 64;
  // The host time at which the counter reads zero.
  int64_t zero_at_ns = 0;
  bool has_device_clock = true;
  std::set<std::string> hidden_calls;
  // Of the queries in one read, those from this index on look as if they were still to come.
  uint32_t first_late_query = UINT32_MAX;
  bool gives_zeros = false;

  // The call of this number fails, counting look-ups and every call that can fail, from 1.
  int failing_call = 0;
  VkResult failure = VK_ERROR_OUT_OF_DEVICE_MEMORY;

  // lavapipe reads a query through its queue, so a test whose threads read and submit at once holds
  // this while it submits.
  std::mutex queue_mutex;

  std::atomic<int> calls{0};
  std::atomic<int> reads{0};
  std::atomic<int> live_pools{0};
  VkQueryPool latest_pool{};
  std::atomic<uint32_t> latest_query{0};
};

}  // namespace test
