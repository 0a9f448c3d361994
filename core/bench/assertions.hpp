// What a regression test or a tuner may conclude from results.
#pragma once

#include "core/bench/results.hpp"

namespace gpt::bench {

gpt_bench_ruling judge(const gpt_bench_result& candidate, const gpt_bench_result& baseline,
                       gpt_bench_claim claim);

// The index of the fastest. Throws, with the reason, if none can be named.
size_t best_of(ResultList results);

}  // namespace gpt::bench
