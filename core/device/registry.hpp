// The backends that are loaded and the devices that are open.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/device/device.hpp"

namespace gpt {

// The prepared device behind the target, shared with every other timer on it.
std::shared_ptr<Device> open_device(const std::string& backend_name, const backend::Target& target);

// The CPU, then each backend's devices, or one entry that says why it has none.
std::vector<gpt_device_info> list_devices_after(const gpt_device_info& cpu);

}  // namespace gpt
