#pragma once

#include "core/backends/module.hpp"
#include "core/device/mark.hpp"

namespace gpt {

// The signed time between two finished marks of a device that gives raw stamps. It undoes a wrap
// of the counter, and throws if a distrusted driver's answer contradicts the host clock, or if the
// counter may have wrapped unseen.
int64_t ns_between_stamps(const backend::Traits& traits, const Mark& start, const Mark& stop);

// The step of the clock at a finished mark.
double step_ns(const backend::Traits& traits, const Mark& mark) noexcept;

// Throws if that step has outgrown both the resolution and 2% of the interval `ns`.
void require_fine_enough(const backend::Traits& traits, const Mark& start, const Mark& stop,
                         int64_t ns);

}  // namespace gpt
