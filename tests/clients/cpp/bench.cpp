#include <numeric>

#include "tests/clients/cpp/fixture.hpp"

using namespace gputimer;

namespace {

// A stalled host does not lose the gate, and no deadline cuts the samples short.
BenchOptions steady() {
  BenchOptions options;
  options.samples = 20;
  options.warmup = 0ns;
  options.gate_timeout = 60s;
  return options;
}

}  // namespace

TEST_CASE_METHOD(Scripted, "bench times a lambda, and the result outlives its timer") {
  const auto move_only = [this, ns = std::make_unique<int>(250'000)] { stream.advance(*ns); };
  const Measurement measurement = bench(timer, move_only, steady());
  timer = Timer();
  CHECK(measurement.time() == 250us);
  CHECK(measurement.sample_count == 20);
  CHECK(measurement.samples_ns[19] == 250'000);
  CHECK(prints(measurement, "250"));
}

TEST_CASE_METHOD(Scripted, "setup runs untimed before every call") {
  int ahead = 0;
  const auto setup = [&] {
    ++ahead;
    stream.advance(1'000'000);
  };
  const auto launch = [&] {
    --ahead;
    stream.advance(10);
  };
  BenchOptions options = steady();
  options.cache = GPT_CACHE_WARM;
  const Measurement measurement = bench(timer, {"short", launch, {}, setup}, options);
  CHECK(ahead == 0);
  CHECK(measurement.time() == 10ns);
}

TEST_CASE_METHOD(Scripted, "an exception leaves bench unchanged, and opens the gate") {
  const auto throwing = [this](auto thrown) {
    return [this, thrown] {
      if (stream.end().held()) throw thrown;  // NOLINT(misc-throw-by-value-catch-by-reference)
    };
  };
  CHECK_THROWS_AS(bench(timer, throwing(std::range_error("no")), steady()), std::range_error);
  CHECK_FALSE(stream.end().held());
  CHECK_THROWS_AS(bench(timer, throwing(7), steady()), int);
  CHECK_FALSE(stream.end().held());
}

TEST_CASE_METHOD(Scripted, "compare goes on past candidates that fail on the host or the device") {
  const auto faulting = [this] { context.fail(scripted::Call::poll, GPT_ERROR_WORK_FAILED); };
  const Ranking ranking = compare(timer,
                                  {{"old", work(400us)},
                                   {"throws", [] { throw std::runtime_error("no such tile"); }},
                                   {"faults", faulting},
                                   {"new", work(100us), {.bytes = 5e5}}},
                                  steady());
  CHECK(ranking["new"].verdict == GPT_VERDICT_FASTER);
  CHECK(ranking["new"].ratio == 0.25);
  CHECK(ranking["new"].bytes_per_second == 5e9);
  CHECK(ranking[1].error == std::string("no such tile"));
  CHECK(ranking["faults"].verdict == GPT_VERDICT_FAILED);
  CHECK_THROWS_AS(ranking["other"], std::out_of_range);
  CHECK(prints(ranking, "faster"));
  CHECK(prints(format(ranking, GPT_BENCH_AS_JSON), "\"benchmarks\""));
  CHECK(status_thrown_by([&] { return bench(timer, faulting, steady()); }) ==
        GPT_ERROR_WORK_FAILED);
}

TEST_CASE_METHOD(Scripted, "a collective bench shares every sample") {
  size_t shared = 0;
  BenchOptions options = steady();
  options.reduce = [&](double* /*values*/, size_t count) { shared += count != 0 ? 1 : 0; };
  CHECK(bench(timer, work(1ms), options).time() == 1ms);
  CHECK(shared > 20);
}

TEST_CASE("host work that only returns a value is not optimized away") {
  const std::vector<double> values(100'000, 1.5);
  const auto sum = [&] { return std::accumulate(values.begin(), values.end(), 0.0); };
  // Each addition waits for the one before, and no processor does ten in a nanosecond.
  CHECK(bench(Timer("cpu"), sum, steady()).time() > 10us);
  CHECK(Timer("cpu").time(sum) > 10us);
}

TEST_CASE_METHOD(Scripted, "zero is a seed and a tolerance like any other") {
  BenchOptions options = steady();
  options.seed = 0;
  options.tolerance = 0;
  const auto order_of_calls = [&] {
    std::string order;
    const auto candidate = [&](const char* name) {
      return Candidate(name, [this, &order, name] {
        order += name;
        stream.advance(100'000);
      });
    };
    const Ranking ranking =
        compare(timer, {candidate("a"), candidate("b"), candidate("c")}, options);
    CHECK(ranking[0].tolerance < 1e-9);
    return order;
  };
  const std::string first = order_of_calls();
  CHECK(order_of_calls() == first);
}

TEST_CASE_METHOD(Scripted, "a regression test fails on slower or broken work") {
  const Candidate fast("fast", [&] { stream.advance(100'000); });
  const Candidate same("same", [&] { stream.advance(100'000); });
  const Candidate slow("slow", [&] { stream.advance(110'000); });
  const Candidate broken("broken", [] { throw std::runtime_error("no memory"); });
  CHECK(assert_faster(timer, fast, slow, steady())["fast"].ratio < 1);
  CHECK(assert_not_slower(timer, same, fast, steady())["same"].ratio == 1);
  CHECK_THROWS_AS(assert_faster(timer, same, fast, steady()), AssertionFailure);
  CHECK_THROWS_AS(assert_not_slower(timer, slow, fast, steady()), AssertionFailure);
  CHECK_THROWS_AS(assert_not_slower(timer, broken, fast, steady()), AssertionFailure);
}

TEST_CASE_METHOD(Scripted, "the fastest that passes its check wins, and wins again when loaded") {
  Candidate wrong("wrong", work(10us));
  wrong.check = [] { return false; };
  const Ranking ranking =
      fastest(timer, {{"slow", work(400us)}, wrong, {"right", work(100us)}}, steady());
  CHECK(ranking["wrong"].verdict == GPT_VERDICT_FAILED);

  const auto path =
      std::filesystem::temp_directory_path() / (ranking[0].process + std::string(".json"));
  save(ranking, path);
  const Ranking loaded = Ranking::load(path);
  std::filesystem::remove(path);
  CHECK(loaded.best().name == std::string("right"));
  CHECK(format(loaded, GPT_BENCH_AS_JSON) == format(ranking, GPT_BENCH_AS_JSON));
}
