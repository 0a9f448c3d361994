#include "tests/bench/synthetic.hpp"

#include <algorithm>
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
  now_ns += static_cast<double>(order.pause_ns);
  Reading reading{.ns = empty_ns, .empty_ns = empty_ns, .host_ns = host_ns * order.calls};
  for (uint32_t call = 0; call < order.calls; ++call) {
    const double ns = works[order.candidate](*this);
    reading.ns += ns;
    now_ns += std::abs(ns);
  }
  const auto stamp = [&](double ns) {
    return std::floor(ns / instrument.resolution_ns + 0.5) * instrument.resolution_ns;
  };
  if (phases_vary) {
    const double start_ns = std::uniform_real_distribution(0.0, instrument.resolution_ns)(random_);
    reading.empty_ns = stamp(start_ns) - stamp(start_ns - empty_ns);
    reading.ns = stamp(start_ns + reading.ns) - stamp(start_ns);
  } else {
    reading.ns = stamp(reading.ns);
  }
  reading.clock_ns = now_ns += between_samples_ns + reading.host_ns;
  if (tamper) tamper(order, reading);
  return reading;
}

Policy World::make_policy() const { return {checked(options), instrument, works.size()}; }

const gpt_bench_result& World::run() {
  policy_ = std::make_unique<Policy>(make_policy());
  while (const std::optional<Order> order = policy_->order()) policy_->record(take(*order));
  candidates_.resize(works.size());
  results_ = results_of(*policy_, candidates_, blank_result());
  return results_.all().back();
}

const gpt_bench_result& World::result(size_t candidate) const { return results_.all()[candidate]; }

World::Work steady(double ns, double deviation) {
  return [=](World& world) { return world.noisy(ns, deviation); };
}

World::Work preempted(double ns, double deviation) {
  return
      [=](World& world) { return world.noisy(ns, deviation) + (world.chance(0.1) ? 4 * ms : 0); };
}

double percent_of_trials(const std::function<bool(World&)>& holds, uint32_t trials) {
  int count = 0;
  for (uint32_t seed = 1; seed <= trials; ++seed) {
    World world(seed);
    count += holds(world);
  }
  return 100.0 * count / trials;
}

size_t World::readings_of(uint32_t candidate) const {
  return std::ranges::count(orders, candidate, &Order::candidate);
}

}  // namespace synthetic
