// A verdict agrees with a plain loop of each candidate, or is withheld. On synthetic samples.
#include <catch2/generators/catch_generators.hpp>
#include <cmath>

#include "tests/bench/synthetic.hpp"
#include "tests/support/bench_loop.hpp"

using namespace gpt::bench;
using namespace synthetic;
using test::flags_of;

namespace {

bool has_heavy_calls(const gpt_bench_result& result) {
  return (result.flags & GPT_BENCH_HEAVY_CALLS) != 0;
}

World::Work every(uint64_t period, double heavy_ns, const World::Work& usual) {
  return [=, calls = uint64_t{0}](World& world) mutable {
    return usual(world) + (++calls % period == 0 ? heavy_ns : 0);
  };
}

}  // namespace

TEST_CASE("a cost on every nth call counts, with a cold cache too") {
  const int cold = GENERATE(0, 1);
  for (uint64_t period = 2; period <= 32; ++period) {
    CAPTURE(cold, period);
    const double heavy_ns = 220 * us * static_cast<double>(period);
    CHECK(percent_of_trials(
              [&](World& world) {
                world.instrument.cold = cold;
                world.works = {steady(100 * us, 0.02),
                               every(period, heavy_ns, steady(80 * us, 0.02))};
                const gpt_bench_result& result = world.run();
                return result.verdict == GPT_VERDICT_SLOWER && result.period == period &&
                       std::abs(result.ratio - 3) < 0.1 && !has_heavy_calls(world.result(0));
              },
              20) == 100);
  }
}

TEST_CASE("a period is found on a busy machine, in one candidate alone, and within batches") {
  CHECK(percent_of_trials([](World& world) {
          world.works = {every(20, 20 * ms, preempted(1 * ms, 0.02))};
          return world.run().period % 20 == 0 && world.result(0).ns > 1.9 * ms;
        }) >= 97);
  World world;
  world.works = {every(20, 2 * ms, steady(500))};
  CHECK(std::abs(world.run().ns / (100.5 * us) - 1) < 0.01);
}

TEST_CASE("a noisy machine's outliers are not called the candidate's") {
  std::function<World::Work()> make;
  SECTION("at random") {
    make = [] { return preempted(200 * us, 0.02); };
  }
  SECTION("at each tick of the scheduler, which is as regular as a period") {
    make = [] {
      return [](World& at) {
        const bool tick = std::fmod(at.now_ns, 5 * ms) + 250 * us >= 5 * ms;
        return 200 * us + (tick ? 1 * ms : 0);
      };
    };
  }
  SECTION("as a wide spread") {
    make = [] { return steady(200 * us, 0.4); };
  }
  CHECK(percent_of_trials([&](World& world) {
          world.works = {make(), make()};
          world.options.tolerance = 0.1;
          return has_heavy_calls(world.run()) || has_heavy_calls(world.result(0));
        }) <= 1);
}

TEST_CASE("heavy calls with no pattern count once they are seen to spare the rival") {
  const double stalls = GENERATE(0, 0.02);
  CHECK(percent_of_trials([&](World& world) {
          world.tamper = [&](const Order&, Reading& reading) {
            if (world.chance(stalls)) reading.ns += 2 * ms;
          };
          world.works = {steady(100 * us, 0.02), [](World& at) {
                           return at.noisy(at.chance(0.08) ? 3 * ms : 80 * us, 0.02);
                         }};
          return world.run().verdict == GPT_VERDICT_SLOWER;
        }) >= 95);
}

TEST_CASE("heavy calls count beside a rival that has them too, and with a set number of samples") {
  const uint32_t samples = GENERATE(0, 200);
  const bool fastest = GENERATE(false, true);
  CAPTURE(samples, fastest);
  const auto spiky = [](double ns) {
    return [ns](World& at) { return at.noisy(at.chance(0.2) ? 2 * ms : ns, 0.02); };
  };
  CHECK(percent_of_trials(
            [&](World& world) {
              world.options.samples = samples;
              world.options.goal = fastest ? GPT_GOAL_FASTEST : GPT_GOAL_VERDICTS;
              world.works = {spiky(80 * us), spiky(85 * us), steady(100 * us, 0.02)};
              return world.run().rank == 0;
            },
            100) >= 90);
}

TEST_CASE("one that was given up comes back when the leader turns out to have heavy calls") {
  World world;
  world.options.goal = GPT_GOAL_FASTEST;
  world.options.give_up_ratio = 2;
  world.works = {every(20, 5 * ms, steady(20 * us)), steady(100 * us)};
  CHECK(world.run().rank == 0);
}

TEST_CASE("work that every nth call leaves on another stream is seen, and a stall is not") {
  const auto is_flagged = [](World& world, uint64_t period, double stalls) {
    uint64_t calls = 0;
    world.instrument.lacks_drain = 0;
    world.tamper = [&](const Order& order, Reading& reading) {
      const bool leaves_work = order.candidate == 1 && ++calls % period == 0;
      if (order.probe && (leaves_work || world.chance(stalls))) reading.elsewhere = elsewhere::work;
    };
    world.works = {steady(100 * us, 0.02), steady(50 * us, 0.02)};
    return (world.run().flags & GPT_BENCH_UNSEEN_WORK) != 0;
  };
  for (const uint64_t period : {8, 20, 32}) {
    CAPTURE(period);
    CHECK(percent_of_trials([&](World& world) { return is_flagged(world, period, 0); }, 10) == 100);
  }
  CHECK(percent_of_trials([&](World& world) { return is_flagged(world, UINT64_MAX, 0.02); }) <= 1);
}

TEST_CASE("a candidate is warm after any rival") {
  World world;
  const auto after_itself = [](World& at) {
    const size_t count = at.orders.size();
    return count > 1 && at.orders[count - 1].candidate == at.orders[count - 2].candidate;
  };
  world.works = {steady(200 * us),
                 [&](World& at) { return after_itself(at) ? 100 * us : 1280 * us; },
                 steady(200 * us), steady(200 * us)};
  world.run();
  CHECK(world.result(1).ratio == 0.5);
}

TEST_CASE(
    "on a clock with steps of 1,024 ns, the time is finer than a step and its interval holds") {
  for (const double ns : {1500.0, 3100.0, 4096.0, 4150.0, 7700.0, 20'500.0, 300'400.0}) {
    CAPTURE(ns);
    double close = 0;
    CHECK(percent_of_trials([&](World& world) {
            world.instrument.resolution_ns = 1024;
            world.instrument.cold = 1;
            world.phases_vary = true;
            world.empty_ns = 2300;
            world.works = {steady(ns)};
            const gpt_bench_result& result = world.run();
            close += std::abs(result.ns - ns) < 256 ? 0.25 : 0;
            return result.low_ns <= ns && ns <= result.high_ns;
          }) >= 95);
    CHECK(close >= 99);
  }
}

TEST_CASE("verdicts on such a clock see a difference of under a step, and invent none") {
  const auto percent_slower = [](double ratio) {
    return percent_of_trials(
        [&](World& world) {
          world.instrument.resolution_ns = 1024;
          world.instrument.cold = 1;
          world.phases_vary = true;
          world.works = {steady(10'700), steady(10'700 * ratio)};
          return world.run().verdict == GPT_VERDICT_SLOWER;
        },
        100);
  };
  CHECK(percent_slower(1.03) >= 97);
  CHECK(percent_slower(1) <= 3);
}

TEST_CASE("one pause of the host costs one reading, and none of the time limit") {
  World world;
  world.works = {steady(1 * ms, 0.05)};
  world.tamper = [&](const Order&, Reading& reading) {
    if (world.orders.size() != 9) return;
    reading.outcome = outcome::gate_opened;
    reading.clock_ns = world.now_ns += 5000 * ms;
  };
  CHECK(flags_of(world.run()).empty());
  CHECK(world.result(0).gated == 1);
}

TEST_CASE("work that waits loses its own gate, and gets only a verdict that its bound proves") {
  const auto run = [](double rival_ns) {
    World world;
    world.works = {steady(rival_ns), steady(200 * us)};
    world.tamper = [](const Order& order, Reading& reading) {
      if (order.candidate == 0) return;
      if (order.gated) reading.outcome = outcome::gate_opened;
      reading.host_ns = reading.ns += 80 * us;
    };
    CHECK(flags_of(world.run()) == "gate_opened ungated");
    CHECK(world.result(0).gated == 1);
    CHECK(world.now_ns < 500 * ms);
    return world.result(1).verdict;
  };
  CHECK(run(250 * us) == GPT_VERDICT_UNDECIDED);
  CHECK(run(280 * us) == GPT_VERDICT_UNDECIDED);
  CHECK(run(1 * ms) == GPT_VERDICT_FASTER);
}

TEST_CASE("when the first candidate fails, early or late, the next is the baseline") {
  const size_t readings = GENERATE(0, 10, 230);
  World world;
  world.works = {steady(1 * ms), steady(3 * ms), steady(2 * ms)};
  world.tamper = [&](const Order& order, Reading& reading) {
    if (order.candidate == 0 && world.orders.size() > readings) reading.outcome = outcome::failed;
  };
  CHECK(world.run().verdict == GPT_VERDICT_FASTER);
  CHECK(world.result(2).rank == 0);
  CHECK(world.result(1).ratio == 1);
  CHECK(world.result(0).verdict == GPT_VERDICT_FAILED);
}

TEST_CASE("a candidate with a verdict rests while a close pair goes on") {
  World world;
  world.works = {steady(1 * ms, 0.03), steady(1 * ms, 0.03), steady(2 * ms, 0.03)};
  CHECK(world.run().verdict == GPT_VERDICT_SLOWER);
  CHECK(flags_of(world.result(2)).empty());
  CHECK(world.result(2).sample_count * 4 < world.result(1).sample_count);
}

TEST_CASE("warm-up goes on while the device's clock rises, though the time has yet to fall") {
  World world;
  world.works = {[](World& at) { return at.now_ns < 300 * ms ? 2 * ms : 1 * ms; }};
  world.tamper = [&](const Order&, Reading& reading) {
    reading.clock_mhz = 900 + std::min(world.now_ns / ms, 300.0);
  };
  CHECK(world.run().ns == 1 * ms);
  CHECK(world.result(0).clock_mhz == 1200);
}
