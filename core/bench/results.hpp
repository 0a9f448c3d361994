#pragma once

#include <string>
#include <vector>

#include "core/bench/policy.hpp"

namespace gpt::bench {

struct Candidate {
  std::string name;
  double bytes = 0;
  double flops = 0;
  std::string error;
};

// The results of a finished policy. They point into this object and into its two arguments.
class Results {
 public:
  Results(const Policy& policy, const std::vector<Candidate>& candidates,
          const gpt_timer_info& timer);
  Results(const Results&) = delete;
  Results& operator=(const Results&) = delete;

  [[nodiscard]] const std::vector<gpt_bench_result>& all() const noexcept { return results_; }

 private:
  std::vector<Finding> findings_;
  std::vector<gpt_bench_result> results_;
};

}  // namespace gpt::bench
