#pragma once

#include <string_view>
#include <vector>

#include "tests/support/checks.hpp"

namespace test::opencl {

// The OpenCL entries of a fresh device list.
inline std::vector<gpt_device_info> listed_devices() {
  size_t count = 0;
  REQUIRE_OK(gpt_device_count(&count));
  std::vector<gpt_device_info> entries;
  for (size_t index = 0; index < count; ++index) {
    gpt_device_info entry{};
    entry.size = sizeof entry;
    REQUIRE_OK(gpt_device_get(index, &entry));
    if (std::string_view(entry.backend) == "opencl") entries.push_back(entry);
  }
  return entries;
}

}  // namespace test::opencl
