#pragma once

#include "core/backends/module.hpp"
#include "core/device/mark.hpp"

namespace gpt {

// The signed time between two finished marks of a device that gives raw stamps. It undoes a wrap
// of the counter, and throws if a distrusted driver's answer contradicts the host clock.
int64_t ns_between_stamps(const backend::Traits& traits, const Mark& start, const Mark& stop);

}  // namespace gpt
