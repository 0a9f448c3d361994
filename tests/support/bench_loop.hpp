// The caller's loop of a bench, as a C program would write it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/support/checks.hpp"

namespace test {

// Options for a test that must not depend on the machine's load: a stalled host does not lose the
// gate, and no deadline cuts the samples short.
inline gpt_bench_options steady_options(uint32_t samples) {
  gpt_bench_options options{};
  options.size = sizeof options;
  options.cache = GPT_CACHE_WARM;
  options.samples = samples;
  options.warmup_ns = 1;
  options.gate_timeout_ns = 60 * seconds;
  return options;
}

class Bench {
 public:
  using Work = std::function<void()>;

  Bench(gpt_timer timer, const gpt_bench_options& options) {
    REQUIRE_OK(gpt_bench_create(timer, &options, &handle_));
  }
  ~Bench() { gpt_bench_destroy(handle_); }
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  operator gpt_bench() const { return handle_; }

  Bench& add(const char* name, Work work, double bytes = 0, double flops = 0) {
    REQUIRE_OK(gpt_bench_add(handle_, name, bytes, flops));
    works_.push_back(std::move(work));
    return *this;
  }

  gpt_bench_step next() {
    gpt_bench_step step{};
    step.size = sizeof step;
    must(gpt_bench_next(handle_, &step));
    return step;
  }

  void take_sample(const gpt_bench_step& step) {
    must(gpt_bench_start(handle_));
    for (uint32_t call = 0; call < step.calls; ++call) works_[step.candidate]();
    must(gpt_bench_stop(handle_));
  }

  // Takes the first calls and starts the next sample, which leaves the gate closed.
  void run_until_gated() {
    for (size_t first_call = 0; first_call < works_.size(); ++first_call) take_sample(next());
    next();
    REQUIRE_OK(gpt_bench_start(handle_));
  }

  // Gives the last candidate's result.
  gpt_bench_result run() {
    for (gpt_bench_step step = next(); step.action == GPT_BENCH_RUN; step = next()) {
      take_sample(step);
    }
    return result(works_.size() - 1);
  }

  [[nodiscard]] gpt_bench_result result(size_t candidate) const {
    gpt_bench_result found{};
    found.size = sizeof found;
    REQUIRE_OK(gpt_bench_get_result(handle_, candidate, &found));
    return found;
  }

 private:
  // An assertion for every sample would take longer than the samples.
  static void must(gpt_status status) {
    if (status != GPT_OK) FAIL(describe(status));
  }

  gpt_bench handle_{};
  std::vector<Work> works_;
};

// The names of a result's flags, so that a failed assertion shows them.
inline std::string flags_of(const gpt_bench_result& result) {
  std::string names;
  for (uint32_t flag = 1; gpt_bench_flag_name(flag); flag *= 2) {
    if (result.flags & flag) names.append(names.empty() ? "" : " ") += gpt_bench_flag_name(flag);
  }
  return names;
}

}  // namespace test
