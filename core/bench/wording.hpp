// Results in words, tables and JSON.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "gputimer.h"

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

// Only the first result of a bench has an exact ratio.
inline bool is_baseline(const gpt_bench_result& result) noexcept {
  return result.ratio_low == 1 && result.ratio_high == 1;
}

using ResultList = std::span<const gpt_bench_result>;

std::string as_text(ResultList results);
std::string as_table(ResultList results, bool with_verdicts);
std::string as_json(ResultList results);

}  // namespace gpt::bench
