// Every option's name, range and default.
#pragma once

#include <cstdint>
#include <string_view>

#include "gputimer.h"

namespace gpt::bench {

inline constexpr uint32_t most_samples = 1'000'000;
inline constexpr uint32_t most_candidates = 10'000;

// Their C namesakes, with exceptions.
void set_number(gpt_bench_options& options, std::string_view name, double value);
void set_word(gpt_bench_options& options, std::string_view name, std::string_view word);

// Throws unless the options make sense, and fills in those defaults that depend on nothing else.
// A limit that is still zero afterwards was not given.
gpt_bench_options checked(gpt_bench_options options);

bool has_seed(const gpt_bench_options& options);

// What to overwrite for a cold cache.
uint64_t flush_bytes(const gpt_timer_info& info);

// These throw unless `value` is finite and not negative, and for a fraction also below 1.
void require_amount(double value, const char* name);
void require_fraction(double value, const char* name);

}  // namespace gpt::bench
