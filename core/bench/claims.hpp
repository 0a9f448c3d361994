// What a regression test makes of a comparison.
#pragma once

#include "gputimer.h"

namespace gpt::bench {

gpt_bench_ruling judge(const gpt_bench_result& candidate, const gpt_bench_result& baseline,
                       gpt_bench_claim claim);

}  // namespace gpt::bench
