#include "tests/bench/synthetic.hpp"

#include <cmath>

#include "core/bench/options.hpp"

namespace synthetic {

using namespace gpt::bench;

World::World(uint32_t seed) : random_(seed) { instrument.seed = seed; }

double World::noisy(double ns, double deviation) {
  return ns * std::exp(deviation * std::normal_distribution()(random_));
}

bool World::chance(double probability) { return std::bernoulli_distribution(probability)(random_); }

Reading World::take(const Order& order) {
  constexpr double between_samples_ns = 50 * us;
  orders.push_back(order);
  Reading reading{.ns = empty_ns, .empty_ns = empty_ns, .host_ns = host_ns * order.calls};
  for (uint32_t call = 0; call < order.calls; ++call) {
    const double ns = works[order.candidate](*this);
    reading.ns += ns;
    now_ns += std::abs(ns);
  }
  reading.ns = std::round(reading.ns / instrument.resolution_ns) * instrument.resolution_ns;
  reading.clock_ns = now_ns += between_samples_ns + reading.host_ns;
  if (tamper) tamper(order, reading);
  return reading;
}

Policy World::make_policy() const { return {checked(options), instrument, works.size()}; }

const gpt_bench_result& World::run() {
  policy_ = std::make_unique<Policy>(make_policy());
  while (const std::optional<Order> order = policy_->order()) policy_->record(take(*order));
  candidates_.resize(works.size());
  results_ = std::make_unique<Results>(*policy_, candidates_, timer_);
  return results_->all().back();
}

const gpt_bench_result& World::result(size_t candidate) const { return results_->all()[candidate]; }

World::Work steady(double ns, double deviation) {
  return [=](World& world) { return world.noisy(ns, deviation); };
}

}  // namespace synthetic
