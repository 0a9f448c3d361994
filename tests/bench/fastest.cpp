// The search for the fastest, on synthetic samples and in made-up time.
#include <catch2/generators/catch_generators.hpp>
#include <cmath>

#include "tests/bench/synthetic.hpp"
#include "tests/support/bench_loop.hpp"

using namespace gpt::bench;
using namespace synthetic;
using test::flags_of;

namespace {

// Kernels of 0.4 to 2 ms in no order. Gives their true times.
std::vector<double> fill(World& world, size_t count, World::Work (*make)(double, double),
                         double deviation) {
  std::vector<double> times_ns;
  for (size_t index = 0; index < count; ++index) {
    const double place =
        static_cast<double>((index * 77 + 13) % count) / static_cast<double>(count);
    times_ns.push_back(0.4 * ms * std::pow(5, place));
    world.works.push_back(make(times_ns.back(), deviation));
  }
  world.options.goal = GPT_GOAL_FASTEST;
  return times_ns;
}

size_t winner_of(World& world) {
  world.run();
  size_t index = 0;
  while (world.result(index).rank != 0) ++index;
  return index;
}

// What Triton's do_bench spends on each: 25 ms of warm-up and 100 ms of samples.
constexpr double do_bench_ns = 125 * ms;

}  // namespace

TEST_CASE("the winner of 200 is within 1% of the best, after a tenth of do_bench's calls") {
  for (const double deviation : {0.005, 0.03}) {
    CAPTURE(deviation);
    CHECK(percent_of_trials(
              [&](World& world) {
                const std::vector<double> times_ns = fill(world, 200, steady, deviation);
                return times_ns[winner_of(world)] <= 0.404 * ms &&
                       world.now_ns < 0.1 * 200 * do_bench_ns;
              },
              100) >= 97);
  }
}

TEST_CASE("it is found on a busy machine too, and on one whose speed wanders") {
  const auto wandering = [](double ns, double deviation) -> World::Work {
    return [=](World& at) {
      return at.noisy(ns, deviation) * (1.1 + 0.1 * std::sin(at.now_ns / (70 * ms)));
    };
  };
  for (const auto make : {preempted, +wandering}) {
    CHECK(percent_of_trials(
              [&](World& world) {
                const std::vector<double> times_ns = fill(world, 200, make, 0.02);
                return times_ns[winner_of(world)] <= 0.404 * ms;
              },
              100) >= 97);
  }
}

TEST_CASE("ten times the candidates take no more than ten times the calls") {
  const auto calls_for = [](size_t count) {
    World world;
    fill(world, count, steady, 0.01);
    world.run();
    return world.orders.size();
  };
  CHECK(calls_for(2000) <= 10 * calls_for(200));
}

TEST_CASE("the winner is the baseline, and those that left early say so") {
  World world;
  world.options.goal = GPT_GOAL_FASTEST;
  world.works = {steady(3 * ms), steady(1 * ms), steady(0)};
  CHECK(winner_of(world) == 1);
  CHECK(world.result(0).ratio == 3);
  CHECK(world.result(0).verdict == GPT_VERDICT_SLOWER);
  CHECK(flags_of(world.result(0)) == "gave_up");
  CHECK(flags_of(world.result(1)).empty());
  CHECK(world.result(2).measured == 0);
}

TEST_CASE("those that were dropped come back when the leader turns out to be no good") {
  World world;
  world.options.goal = GPT_GOAL_FASTEST;
  world.options.samples = GENERATE(0, 40);
  int calls = 0;
  world.works = {steady(3 * ms), steady(1 * ms), steady(2 * ms)};
  SECTION("it has a heavy call now and then") {
    world.works[1] = [&](World&) { return ++calls % 30 == 0 ? 100 * ms : 1 * ms; };
  }
  SECTION("it fails late") {
    world.tamper = [&](const Order& order, Reading& reading) {
      if (order.candidate == 1 && ++calls == 30) reading.outcome = outcome::failed;
    };
  }
  CHECK(winner_of(world) == 2);
  CHECK(world.result(2).sample_count >= 8);
}
