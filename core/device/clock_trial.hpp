#pragma once

namespace gpt {

class Device;

// Tries the device's clock on a millisecond's worth of anchors, and gives its step: the stated
// resolution, or more. A busy device cuts the trial short. Throws GPT_ERROR_UNRELIABLE_DEVICE if
// the clock contradicts the host's.
double measure_clock_step(Device& device);

}  // namespace gpt
