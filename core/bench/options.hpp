#pragma once

#include <cstdint>

#include "gputimer.h"

namespace gpt::bench {

inline constexpr uint32_t most_samples = 1'000'000;
inline constexpr uint32_t most_candidates = 10'000;

// Throws unless the options make sense, and fills in those defaults that depend on nothing else.
gpt_bench_options checked(gpt_bench_options options);

// What to overwrite for a cold cache.
uint64_t flush_bytes(const gpt_timer_info& info);

// Throws unless `value` is finite and not negative.
void require_amount(double value, const char* name);

}  // namespace gpt::bench
