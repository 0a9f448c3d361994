#pragma once

#include <vector>

#include "core/bench/analysis.hpp"

namespace gpt::bench {

// Gives more calls per sample to work that is too short for the timer. Returns whether any batch
// changed or is in doubt, in which case the samples so far, and `findings`, no longer apply.
bool resize_batches(std::vector<Series>& all, const std::vector<Finding>& findings,
                    const Instrument& instrument);

}  // namespace gpt::bench
