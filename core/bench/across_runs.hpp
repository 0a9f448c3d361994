// Compares two versions of a program. One process's interval says little about the next process,
// whose memory, clocks and neighbours differ, so here each process is one observation.
#pragma once

#include <string>

#include "core/bench/results.hpp"

namespace gpt::bench {

struct Change {
  bool passed = true;
  bool settled = true;
  std::string table;
};

// As gpt_bench_compare_runs.
Change compare_runs(ResultList before, ResultList after, double tolerance);

}  // namespace gpt::bench
