// Runs the policy against a made-up device, in made-up time, so that every run is the same.
#pragma once

#include <functional>
#include <memory>
#include <random>

#include "core/bench/results.hpp"

namespace synthetic {

inline constexpr double us = 1e3;
inline constexpr double ms = 1e6;

struct World {
  // The time of one call that begins at `now_ns`.
  using Work = std::function<double(World&)>;

  explicit World(uint32_t seed = 1);

  // `ns` with that relative deviation, skewed as timings are. Its median is `ns`.
  double noisy(double ns, double deviation);
  bool chance(double probability);

  gpt::bench::Reading take(const gpt::bench::Order& order);
  // Gives the last candidate's result.
  const gpt_bench_result& run();
  [[nodiscard]] const gpt_bench_result& result(size_t candidate) const;
  [[nodiscard]] gpt::bench::Policy make_policy() const;
  [[nodiscard]] size_t readings_of(uint32_t candidate) const;

  std::vector<Work> works;
  gpt_bench_options options{};
  gpt::bench::Instrument instrument{.asynchronous = 1, .lacks_drain = 1};
  // Whether samples begin anywhere within a step of the clock, or always at the same place.
  bool phases_vary = false;
  double empty_ns = 0;
  double host_ns = 0;
  // May change each reading.
  std::function<void(const gpt::bench::Order&, gpt::bench::Reading&)> tamper;

  double now_ns = 0;
  std::vector<gpt::bench::Order> orders;

 private:
  std::mt19937 random_;
  std::vector<gpt::bench::Candidate> candidates_;
  std::unique_ptr<gpt::bench::Policy> policy_;
  gpt::bench::Results results_;
};

World::Work steady(double ns, double deviation = 0);
// A busy machine: one call in ten is preempted for far longer than it runs.
World::Work preempted(double ns, double deviation);

// The percentage of seeds for which `holds` is true.
double percent_of_trials(const std::function<bool(World&)>& holds, uint32_t trials = 400);

}  // namespace synthetic
