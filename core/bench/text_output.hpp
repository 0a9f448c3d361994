// Results in words and tables.
#pragma once

#include <cstdint>
#include <string>

#include "core/bench/results.hpp"

namespace gpt::bench {

struct FlagWording {
  uint32_t flag;
  const char* name;
  const char* advice;
};

// Both are null for an unknown value.
const FlagWording* wording_of(uint32_t flag) noexcept;
const char* verdict_name(gpt_verdict verdict) noexcept;
const char* cache_name(gpt_cache cache) noexcept;
// The names of those that are set, with commas between.
std::string flag_names(uint32_t flags);

// The reverse of those: an unknown flag is left out, and an unknown verdict has no name.
uint32_t flags_named(std::string_view names);
gpt_verdict verdict_named(std::string_view name) noexcept;

const char* why_unmeasured(const gpt_bench_result& result) noexcept;
std::string conditions_of(const gpt_bench_result& result);
std::string ratio_text(double ratio);

std::string as_text(ResultList results);
std::string as_table(ResultList results, bool with_verdicts);

}  // namespace gpt::bench
