#pragma once

#include <deque>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "core/bench/fields.hpp"
#include "core/bench/policy.hpp"

namespace gpt::bench {

using ResultList = std::span<const gpt_bench_result>;

// Results that own what they point to. A move leaves their pointers valid.
class Results {
 public:
  Results() = default;
  Results(Results&&) = default;
  Results& operator=(Results&&) = default;

  void add(gpt_bench_result result);
  // A copy that lasts as long as this object.
  const char* keep(std::string_view text);

  [[nodiscard]] ResultList all() const noexcept { return results_; }
  [[nodiscard]] std::span<gpt_bench_result> all() noexcept { return results_; }

 private:
  std::unordered_set<std::string> texts_;
  std::deque<std::vector<double>> samples_;
  std::vector<gpt_bench_result> results_;
};

struct Candidate {
  std::string name;
  double bytes = 0;
  double flops = 0;
  bool has_check = false;
  std::string error;
  double energy_joules = unknown;
};

// The results of a finished policy. `common` has the fields that are the same in all.
Results results_of(const Policy& policy, const std::vector<Candidate>& candidates,
                   const gpt_bench_result& common);

// For the results of one bench.
void assign_ranks(std::span<gpt_bench_result> results);

}  // namespace gpt::bench
