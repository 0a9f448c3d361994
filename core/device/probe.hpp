#pragma once

#include <cstdint>

namespace gpt {

class Device;

// Finds the first of the device's ways to place a mark that tells the truth, and leaves it in use.
// Throws GPT_ERROR_UNRELIABLE_DEVICE, with what each one got wrong, if there is none.
uint32_t choose_method(Device& device);

}  // namespace gpt
